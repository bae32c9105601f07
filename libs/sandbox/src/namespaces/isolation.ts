/** The dynamic loader, and the libraries' other name where /lib is a link into /usr. */
const LOADER_PATHS = [
  '/lib64',
  '/lib/ld-linux-aarch64.so.1',
  '/lib/x86_64-linux-gnu',
  '/lib/aarch64-linux-gnu',
];

/** Bubblewrap's arguments for a program that sees nothing of the host but these mounts. */
export function isolated(
  environment: Record<string, string>,
  mounts: string[][],
  command: string[],
): string[] {
  return [
    ['--unshare-all', '--unshare-user', '--uid', '1000', '--gid', '1000', '--cap-drop', 'ALL'],
    ['--hostname', 'sandbox', '--new-session', '--die-with-parent', '--as-pid-1', '--clearenv'],
    ...Object.entries(environment).map(([name, value]) => ['--setenv', name, value]),
    ['--dir', '/tmp'],
    ...LOADER_PATHS.map((path) => ['--ro-bind-try', path, path]),
    ...['/dev/null', '/dev/zero', '/dev/urandom'].map((path) => ['--dev-bind', path, path]),
    ...mounts,
    ['--remount-ro', '/', '--chdir', '/'],
    command,
  ].flat();
}
