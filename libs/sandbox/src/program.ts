/** The dynamic loader, and the libraries' other name where /lib is a link into /usr. */
export const LOADER_PATHS = [
  '/lib64',
  '/lib/ld-linux-aarch64.so.1',
  '/lib/x86_64-linux-gnu',
  '/lib/aarch64-linux-gnu',
];

/** Where code that was written for hosted notebooks looks for uploads, and leaves its files. */
export const DATA_LINK = { path: '/mnt/data', target: '/tmp/inputs' };

export type Mount = [outside: string, inside: string];

/** Something to run in a sandbox. Beside the loader, it sees nothing of the host but its mounts. */
export interface Program {
  command: string[];
  environment: Record<string, string>;
  /** All are read-only. */
  mounts: Mount[];
  /** A folder in which the host's sockets come and go. */
  sockets?: Mount;
}

/** How the host starts a program inside a driver's isolation. */
export interface Launch {
  command: string;
  args: string[];
  /** What an operator can do about the failure that this text describes. */
  adviceOn(stderr: string): string;
  cleanUp?(): void;
}
