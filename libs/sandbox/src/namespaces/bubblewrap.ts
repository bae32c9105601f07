import { DATA_LINK, type Launch, LOADER_PATHS, type Program } from '../program.js';

const NAMESPACE_ADVICE =
  'This host may forbid user namespaces; docs/guides/install.md says how to allow them.';

export function inBubblewrap(program: Program, flags: string[] = []): Launch {
  const { command, environment, mounts, sockets } = program;
  const args = [
    ['--unshare-all', '--unshare-user', '--uid', '1000', '--gid', '1000', '--cap-drop', 'ALL'],
    ['--hostname', 'sandbox', '--new-session', '--die-with-parent', '--as-pid-1', '--clearenv'],
    ...Object.entries(environment).map(([name, value]) => ['--setenv', name, value]),
    ['--dir', '/tmp', '--symlink', DATA_LINK.target, DATA_LINK.path],
    ...LOADER_PATHS.map((path) => ['--ro-bind-try', path, path]),
    ...(sockets ? [...mounts, sockets] : mounts).map((mount) => ['--ro-bind', ...mount]),
    flags,
    ['--remount-ro', '/', '--chdir', '/'],
    command,
  ].flat();

  const adviceOn = (stderr: string): string =>
    /namespace|uid.map|unshare|RTM_NEWADDR/i.test(stderr) ? NAMESPACE_ADVICE : '';
  return { command: 'bwrap', args, adviceOn };
}
