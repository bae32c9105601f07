/** All that the SDK can ask of the kernel around it. Only text, numbers and booleans cross. */
export interface SdkHost {
  /** Sends a request to the proxy. Returns its id, or nothing if it is too large to send. */
  send(method: string, params: string): number | undefined;
  /** The format of the cell's tape: 1 if an earlier release began the cell, and otherwise 2. */
  tapeFormat(): number;
  sharedNames(): string;
  sharedText(name: string): string | undefined;
  /** Deletes the value if there is no text. Returns why it was refused, if it was. */
  share(name: string, text?: string): string | undefined;
}

export let host: SdkHost;

export function connect(given: SdkHost): void {
  host = given;
}
