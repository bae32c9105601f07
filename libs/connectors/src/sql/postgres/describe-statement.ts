import type pg from 'pg';

interface Described {
  parameterOids: number[];
  columns: { name: string; dataTypeID: number }[];
}

/** Asks Postgres what a statement takes and returns, without running it. */
export function describeStatement(client: pg.ClientBase, text: string): Promise<Described> {
  const { promise, resolve, reject } = Promise.withResolvers<Described>();
  const shape: Described = { parameterOids: [], columns: [] };
  const onParameters = ({ dataTypeIDs }: { dataTypeIDs: number[] }): void => {
    shape.parameterOids = dataTypeIDs;
  };

  // pg passes the connection's messages to whatever object it is given as a query.
  const describing = {
    submit(connection: pg.Connection): void {
      const stopListening = (): unknown => connection.off('parameterDescription', onParameters);
      void promise.then(stopListening, stopListening);
      connection.on('parameterDescription', onParameters);
      connection.parse({ name: '', text, types: [] }, true);
      connection.describe({ type: 'S', name: '' }, true);
      connection.sync();
    },
    handleRowDescription({ fields }: { fields: Described['columns'] }): void {
      shape.columns = fields;
    },
    handleError: reject,
    handleReadyForQuery: () => resolve(shape),
  };
  client.query(describing);
  return promise;
}
