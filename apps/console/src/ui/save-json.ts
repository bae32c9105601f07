/** Hands the browser a JSON document to save. */
export function saveJson(name: string, value: object): void {
  const href = URL.createObjectURL(new Blob([JSON.stringify(value)], { type: 'application/json' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  // Some browsers read the address only once the person has chosen a folder.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
