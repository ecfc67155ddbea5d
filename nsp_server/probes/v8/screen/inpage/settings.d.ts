// What the daemon installs the scripts with. The loader offers it as a module.

// Of the isolated world, of its binding, and of the events between the worlds.
export const name: string;
export const maxNodes: number;
// A selector for the elements whose handlers are looked up.
export const scanned: string;
// Only in the page's own world.
export const getEventListeners: (target: any) => Record<string, { listener: Function }[]>;
