"""The words that names of secrets are made of, in lower case."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# After a secret's word, or under it, these make the name one of something about the secret: `token_count`.
DESCRIPTORS = _words(
    """account action address admin age alg algo algorithm alias allowed api arn at attempts attribute aud audience
    authority backend balance bits blacklist budget button callback category change changed char charset check claim
    claims class cmd color colour column command comment complexity cost count created database date days db decimals
    delay delimiter desc description dialect dialog digits dir directory disabled display domain driver duration email
    enable enabled encoder encoding encryption end endpoint engine entropy env error errors event exp expiration expire
    expired expires expiry factory file filename files filter fingerprint flow folder format generator group handler
    hasher hashers hashing help hint holder host hostname hours href icon id identifier ids image index
    interval iss issued issuer iterations kid kind label last layout len length level life lifespan lifetime limit
    limits line link loader location locale lookup manager max maxage mechanism message method methods min minimum
    minutes mode model module modules months ms name names namespace note offset owner page param parameter path paths
    pattern period placeholder plugin policy port pos position prefix price project prompt property protocol provider
    providers purpose quota rate realm reason ref regex regexp region required requirements resolver retention role
    rotation rounds route rule rules same samesite schema scheme scope scopes score script sec seconds secs secure
    selector serializer server service site size source start state status step storage strategy strength style sub
    subject suffix supply symbol table tag target template tenant threshold time timeout timestamp title tooltip total
    ttl type types unit updated uri url urls usage used user username uuid validation validator validators validity
    var variable version view visibility warning widget width window year month brand
    acl cipher classes channel adapter cert certificate chain mask"""
)
# Of those, the ones that may also say whose secret it is: `PASSWORD_ADMIN`.
OWNERS = _words("account admin api database db server service")
# These say how a secret is held, or which copy it is, and leave it a secret: `passwordNew`, `token.value`.
FORMS = _words(
    """again b base body buf buffer bytes chars clear confirm confirmation content current data default dev digest enc
    encoded encrypted fallback fallbacks hash hashed hb header hex input jar json live local new next old one
    original pem plain plaintext prev previous primary prod production raw repeat retype secondary stage staging str
    string test text two material v val value values verify"""
)
# What holds many secrets, each under a name of its own: `passwordsByUser`, `secretMap`.
CONTAINERS = _words("by cache dict history list map per store vault")
# What follows one of these says whose secret it is: `passwordForAdmin`.
PREPOSITIONS = _words("by for of per to")
# A name with one of these before the secret's word is a switch, a limit or a caption: `forgotPassword`.
PREDICATES = _words(
    """allow can disable enable enter forgot has hide invalid is length max min missing require requires samesite
    show skip template templates use"""
)
# What lies under these is wording about a field: `errors.password`.
WORDING = _words(
    """captions endpoints errors hints i18n l10n labels locale locales messages paths placeholders routes strings
    titles tooltips translation translations urls validation validators"""
)

_SERVICES = """aws azure gcp google firebase github gitlab slack stripe twilio sendgrid mailgun mailchimp openai
    anthropic algolia datadog paypal braintree cloudflare heroku pusher recaptcha sentry shopify supabase"""
# Before `key`, `token`, `pass` and the like, these leave no doubt...
SECRET_KINDS = _words(
    f"""access account admin aes agent api app application auth authentication authorization bearer bind bot chacha
    cipher client consumer cookie crypt crypto csrf database db decrypt decryption deploy des developer ecdsa ed
    email enc encrypt encryption fernet ftp gpg hmac id identity imap integration jwt key keystore ldap licence license
    login mail master mongo mqtt mysql oauth otp pg pgp postgres preshared priv private rabbitmq recovery redis refresh
    reset root rsa secret security server service session shared sign signature signing smtp ssh ssl store stream
    subscription tls token totp truststore unseal user vault verification wallet webhook wifi write xsrf {_SERVICES}"""
)
# ...and these say that it is no secret.
PLAIN_KINDS = _words(
    """active analog answer arrow attribute blob board boarding bus button cache cancel cancellation child clock color
    colour column composite config context continuation css current data day dedupe design digital echo entity entry
    env event feature field file filter first flag foreign form gpio group hot i idempotence idempotency index input
    issue item label language last led lex list locale lock lookup map max menu message meta min modifier motor mountain
    multi next node num object option order output page pagination parent partition prev primary project prompt
    property pub public publishable query range record render resource resume route routing row search season second
    selected sensor servo setting shard shortcut single site sort state storage style sync syntax tab table tag theme
    total translation trigger type unique"""
)
# Before `code`, these make it one that lets its holder in.
CODE_KINDS = _words(
    """access activation auth authorization backup cvv door fa factor login mfa onetime otp pin recovery reset secret
    security sms totp unlock verification verify"""
)
# Of the first, those that say little before `key`: `idKey`, `storeKey`.
NOT_BEFORE_KEY = _words("database db email id login mail root store")
# Whom a table of tokens is kept by, when they are credentials.
HOLDERS = _words("account client email provider service tenant user username")
# Records, whose `key` is as often a row's key as a secret, and settings, whose `key` may well be one.
ENTITIES = _words("account agent app application client email mail server service store user")
SETTINGS = _words("config data env option query setting state")
