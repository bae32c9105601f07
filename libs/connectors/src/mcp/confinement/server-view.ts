import { homedir, tmpdir } from 'node:os';
import { delimiter, dirname, resolve } from 'node:path';
import { type McpConfig, PACKAGE_ROOT } from '@bx/config';
import { FileView, isCode, isDotfile } from './file-view.js';
import { isWithin, routeTo, statOf } from './paths.js';
import { homesFolder } from './server-home.js';
import { Software } from './software.js';

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store'];
/** Named one by one, since /etc also holds keys, and the variables of services. */
const SETTINGS = `
  alternatives ld.so.cache os-release localtime timezone passwd group fonts mime.types
  resolv.conf hosts host.conf nsswitch.conf gai.conf services protocols
  ssl/certs ssl/cert.pem ssl/openssl.cnf ca-certificates crypto-policies
  pki/ca-trust pki/tls/certs pki/tls/cert.pem pki/tls/openssl.cnf
  npmrc pip.conf uv`
  .trim()
  .split(/\s+/)
  .map((name) => `/etc/${name}`);
const SHARED = ['/tmp', '/etc', '/run', '/var', '/sys', '/dev'];
/** A server that could change these would run as bx at its next start. */
const BX_CODE = [PACKAGE_ROOT, process.execPath];
const NOT_FOR_READING = ['PATH', 'HOME', 'TMPDIR', 'PYTHONUSERBASE'];

/** Chooses the files that a server sees. Throws if the config asks for what it may not have. */
export function viewFor(config: McpConfig, env: Record<string, string>): FileView {
  const { command = '', args, cwd, read, write, surroundings } = config;
  const view = new FileView({
    hidden: [...surroundings.privatePaths, homesFolder(), '/proc'],
    shared: [...SHARED, surroundings.folder, homedir(), tmpdir()],
  });

  const isShared = (path: string): boolean =>
    view.isShared(path) || BX_CODE.some((code) => isWithin(code, routeTo(path).real));
  const writable = isShared(cwd) ? write : [cwd, ...write];
  for (const path of writable.toSorted()) {
    checkNamed(view, path);
    if (isShared(path)) {
      throw new Error(
        `mcp.write names ${path}, which also holds files of bx or its user. Name a folder that is the server's alone`,
      );
    }
    view.allowWrites(path);
  }
  for (const path of [cwd, ...read]) checkNamed(view, path);
  for (const path of read) view.show(path, (entry) => !isDotfile(entry));

  const configFolder = routeTo(surroundings.folder).real;
  const isSystems = (entry: string): boolean =>
    !isWithin(dirname(entry), configFolder) || isCode(entry);
  for (const path of [...SYSTEM, ...SETTINGS]) view.show(path, isSystems);

  const software = new Software(view, cwd, env.PATH ?? '');
  const program = software.find(command);
  if (!program) throw new Error(`there is no program ${command}`);
  software.showSearchPath();
  software.showProgram(program);
  software.showProject(cwd);

  for (const path of pathsIn(args, env).map((one) => resolve(cwd, one))) {
    if (!statOf(path) || view.isRedirected(path)) continue;
    view.show(path);
    if (!isCode(path)) continue;
    if (statOf(path)?.isFile()) software.showScript(path);
    else software.showProject(path);
  }
  return view;
}

function checkNamed(view: FileView, path: string): void {
  if (!statOf(path)) throw new Error(`its config names ${path}, which does not exist`);
  if (view.isHidden(path)) throw new Error(`its config names ${path}, which is private to bx`);
  if (view.isRedirected(path)) {
    throw new Error(
      `its config names ${path}, a link that it could change. Name the link's target`,
    );
  }
}

/** Whatever may be a path: an argument, the value of an option, or that of a variable. */
function pathsIn(args: string[], env: Record<string, string>): string[] {
  const values = Object.entries(env)
    .filter(([name]) => !NOT_FOR_READING.includes(name))
    .flatMap(([name, value]) => (name.endsWith('PATH') ? value.split(delimiter) : [value]));
  return [...args.map((arg) => arg.replace(/^-[\w-]+=/, '')), ...values].filter(Boolean);
}
