"""The names that `nsp_client` offers."""

from nsp_client.blocking import BlockingClient, BlockingSession
from nsp_client.client import NSPClient
from nsp_client.endpoint import TLS
from nsp_client.errors import (
    NSPActionError,
    NSPAttachError,
    NSPAuthError,
    NSPConfidenceTooLowError,
    NSPConnectionError,
    NSPError,
    NSPInvalidRequestError,
    NSPIrreversibleNotConfirmedError,
    NSPNotFoundError,
    NSPPreconditionError,
    NSPProcessDetachedError,
    NSPRateLimitError,
    NSPTimeoutError,
)
from nsp_client.results import ActionResponse, FieldChange, JournalEntry, Outcome, SignatureTrial, VerificationResult
from nsp_client.session import NSPSession
from nsp_client.state import (
    ActionParameter,
    ActionSchema,
    AppContext,
    AppSchema,
    AppSummary,
    KeyShape,
    ProbeMetadata,
    Reversibility,
    StateChange,
    SubstrateState,
    Truncation,
)
from nsp_client.watch import StateStream

__all__ = [
    "TLS",
    "ActionParameter",
    "ActionResponse",
    "ActionSchema",
    "AppContext",
    "AppSchema",
    "AppSummary",
    "BlockingClient",
    "BlockingSession",
    "FieldChange",
    "JournalEntry",
    "KeyShape",
    "NSPActionError",
    "NSPAttachError",
    "NSPAuthError",
    "NSPClient",
    "NSPConfidenceTooLowError",
    "NSPConnectionError",
    "NSPError",
    "NSPInvalidRequestError",
    "NSPIrreversibleNotConfirmedError",
    "NSPNotFoundError",
    "NSPPreconditionError",
    "NSPProcessDetachedError",
    "NSPRateLimitError",
    "NSPSession",
    "NSPTimeoutError",
    "Outcome",
    "ProbeMetadata",
    "Reversibility",
    "SignatureTrial",
    "StateChange",
    "StateStream",
    "SubstrateState",
    "Truncation",
    "VerificationResult",
]
