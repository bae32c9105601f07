/** Other agents' descriptions and scripts' names must not crowd out the rest. */
const MAX_LISTED_BYTES = 300;

export function listed(names: string[], maxBytes = MAX_LISTED_BYTES): string {
  let bytes = 0;
  const shown = names.filter((name) => (bytes += Buffer.byteLength(name) + 2) <= maxBytes);
  const left = names.length - shown.length;
  return [...shown, ...(left > 0 ? [`and ${left} more`] : [])].join(', ');
}
