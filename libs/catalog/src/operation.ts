export interface Field {
  name: string;
  /** As Python would write it: `int`, `str`, `"open"|"closed"`. */
  type: string;
}

/** What every role knows about an operation. How to reach it stays with its connector. */
export interface Operation {
  /** With its connector: `erp.get_orders`. */
  name: string;
  summary: string;
  effect: 'read' | 'write';
  parameters: (Field & { required: boolean; description?: string })[];
  returns: {
    list: boolean;
    fields: Field[];
    /** Every field of the result or of a row, as a dotted path without array positions. */
    paths?: string[];
    /** Those of them that are declared decimal. */
    decimals?: string[];
  };
}
