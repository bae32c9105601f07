export function refuseToGoBack(): Promise<void> {
  return Promise.reject(new Error('Migrations only go forward. Restore a backup instead.'));
}
