// A user's plugin.
import { type OperationDefinition, type Plugin, Refusal } from 'bx/plugin';

const plugin: Plugin<{ plant: string }> = ({ options }) => ({
  operations: {
    get_plant: { effect: 'read', summary: 'The plant', call: () => ({ name: options.plant }) },
    reserve: {
      effect: 'write',
      summary: 'Reserves a part',
      parameters: { type: 'object', properties: { part: { type: 'string' } } },
      call({ part }: { part: string }, { signal }) {
        signal.throwIfAborted();
        throw new Refusal(`${part} is sold out`, { status: 409 });
      },
    },
  },
});
export default plugin;

// @ts-expect-error An operation must say whether it writes.
export const misuse: OperationDefinition = { summary: 'Anything', call: () => null };
