// What the daemon installs an agent with. The loader offers it as a module.
export const isPage: boolean;
export const isNode: boolean;
export const followsPlainPage: boolean;
// For a worker: the root that its keys go under.
export const root: string | null;
// The name of the global through which the daemon reaches the agent.
export const handle: string;
export const limits: { values: number; depth: number; string_length: number; text: number; time_ms: number };
export const signatures: any[];
export const reservedRoots: string[];
// Missing in Node.
export const getEventListeners: (target: any) => Record<string, { listener: Function }[]>;
