import { BxError, messageOf } from '@bx/contract';

export function saveJson(name: string, value: object): void {
  saveBlob(name, new Blob([JSON.stringify(value)]));
}

/** Saves a download only once it is whole. The browser keeps a long one on disk meanwhile. */
export async function saveResponse(name: string, response: Response): Promise<void> {
  const blob = await response.blob().catch((cause: unknown) => {
    throw new BxError('export_failed', messageOf(cause), { cause });
  });
  saveBlob(name, blob);
}

function saveBlob(name: string, blob: Blob): void {
  // The address has the console's origin, so it must never open as a page.
  const href = URL.createObjectURL(blob.slice(0, blob.size, 'application/octet-stream'));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  // Some browsers read the address only once the person has chosen a folder.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
