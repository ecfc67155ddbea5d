// Pigeon's model. The page loads it as a script, and Node runs it as a program.

const SENDERS = ["alice", "bruno", "chen", "dara", "emeka", "farah", "goran", "hana"];
const SUBJECTS = [
  "Q3 Performance Report",
  "Team standup notes",
  "Invoice for March",
  "Lunch on Friday?",
  "Release checklist",
  "Photos from the trip",
  "Your parcel has shipped",
];

class Mailbox {
  #listeners = [];
  #threads = new Map();

  constructor(size) {
    this.messages = [];
    this.archived = [];
    this.sentCount = 14;
    for (let number = 0; number < size; number++) this.messages.push(this.#compose(number));
    this.#changed();
  }

  subscribe(listener) {
    this.#listeners.push(listener);
    listener();
  }

  receive(from, subject) {
    this.messages.unshift({ ...this.#compose(this.#threads.size, subject), from, is_read: false });
    this.#changed();
  }

  thread(id) {
    const message = this.#find(id);
    return { subject: message.subject, from: message.from, ...this.#threads.get(message.thread_id) };
  }

  markRead(id) {
    this.#find(id).is_read = true;
    return this.#changed();
  }

  archive(id) {
    const position = this.messages.indexOf(this.#find(id));
    if (position >= 0) this.archived.push(...this.messages.splice(position, 1));
    return this.#changed();
  }

  async reply(id, body, cc = []) {
    const message = this.#find(id);
    // Sending takes a moment, as it does with a real server.
    await new Promise((resolve) => setTimeout(resolve, 20));
    this.#threads.get(message.thread_id).replies.push({ body, cc });
    message.is_read = true;
    this.sentCount += 1;
    return this.#changed();
  }

  #compose(number, subject = SUBJECTS[number % SUBJECTS.length]) {
    const name = SENDERS[number % SENDERS.length];
    const message = {
      id: `msg_${(0x18821af3 + number).toString(16)}`,
      from: `${name}${number < SENDERS.length ? "" : number}@example.com`,
      subject,
      is_read: number % 3 === 2,
      has_attachments: number % 4 === 0,
      thread_id: `thread_${(0x7af2b3 + number).toString(16)}`,
    };
    this.#threads.set(message.thread_id, { body: `Hello, I am writing about this: ${subject}`, replies: [] });
    return message;
  }

  #find(id) {
    const matches = (message) => message.id === id || message.thread_id === id;
    const message = this.messages.find(matches) ?? this.archived.find(matches);
    if (!message) throw new Error(`There is no message ${id}`);
    return message;
  }

  #changed() {
    this.unreadCount = this.messages.filter((message) => !message.is_read).length;
    this.totalCount = this.messages.length;
    for (const listener of this.#listeners) listener();
    return true;
  }
}

globalThis.pigeon = new Mailbox(Number(new URLSearchParams(globalThis.location?.search).get("rows") ?? 5));
// With no page to keep it open, Node would exit at once.
if (!globalThis.document) setInterval(() => {}, 60_000);
