/** A started role, or anything else that must be stopped. */
export interface Service {
  close(): Promise<void>;
}
