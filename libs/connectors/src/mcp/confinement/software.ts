import { closeSync, openSync, readSync } from 'node:fs';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import type { FileView } from './file-view.js';
import { attempt, entriesOf, routeTo, statOf, upFrom } from './paths.js';

/** The parts of a prefix that its programs need. The rest of one such as ~/.local is private. */
const PREFIX_PARTS = [
  'bin',
  'lib',
  'lib64',
  'libexec',
  'pyvenv.cfg',
  'ssl/cacert.pem',
  'ssl/cert.pem',
];
const MANIFESTS = ['package.json', 'pyproject.toml'];
const VENV_NAMES = ['.venv', 'venv'];

/** Finds what a command needs in order to run, and shows it read-only. */
export class Software {
  private readonly folders: string[];

  constructor(
    private readonly view: FileView,
    private readonly cwd: string,
    searchPath: string,
  ) {
    this.folders = searchPath
      .split(delimiter)
      .filter(Boolean)
      .map((one) => resolve(cwd, one));
  }

  find(command: string): string | undefined {
    const folders = command.includes('/') ? [this.cwd] : this.folders;
    return folders.map((folder) => resolve(folder, command)).find(isProgram);
  }

  /** A server may start any program on its PATH. */
  showSearchPath(): void {
    for (const folder of this.folders) this.showInstallation(folder);
  }

  showProgram(path: string): void {
    if (!this.showInstallation(dirname(routeTo(path).real))) this.showScript(path);
    this.showInterpreter(path);
    const interpreter = /^#!\s*(\/\S+)/.exec(startOf(path))?.[1];
    if (interpreter) this.showInterpreter(interpreter);
    if (!this.view.isRedirected(path)) this.view.show(path);
  }

  /** Shows the project that a script belongs to, and the packages that it can import. */
  showScript(path: string): void {
    if (this.view.isRedirected(path)) return;
    const folder = dirname(routeTo(path).real);
    const project = upFrom(folder).find((one) => MANIFESTS.some((name) => statOf(join(one, name))));
    this.showProject(folder);
    if (project) this.showProject(project);
  }

  showProject(folder: string): void {
    this.view.show(folder);
    for (const above of upFrom(routeTo(folder).real))
      this.showPackages(join(above, 'node_modules'));
    for (const name of VENV_NAMES) this.showInterpreter(join(folder, name, 'bin/python'));
  }

  /** A package may be a link, as in a workspace. */
  private showPackages(folder: string): void {
    if (basename(routeTo(folder).real) !== 'node_modules') return;
    this.view.show(folder);
    const packages = entriesOf(folder).flatMap((one) =>
      basename(one).startsWith('@') ? [one, ...entriesOf(one)] : [one],
    );
    for (const path of packages) {
      const { real } = routeTo(path);
      if (real === path || this.view.isRedirected(path)) continue;
      for (const above of upFrom(real))
        if (basename(above) === 'node_modules') this.view.show(above);
      this.view.show(path);
    }
  }

  /** A venv's Python is a link to the one that made it, or a copy that needs that one's library. */
  private showInterpreter(path: string): void {
    const { real, links } = routeTo(path);
    const settings = startOf(join(path, '../../pyvenv.cfg'));
    const base = /^home\s*=\s*(\/.*?)\s*$/m.exec(settings)?.[1];
    for (const step of [path, ...links.keys(), real]) this.showInstallation(dirname(step));
    if (base) this.showInstallation(base);
  }

  /** False if the folder is not the place of an installation's programs. */
  private showInstallation(folder: string): boolean {
    const { real } = routeTo(folder);
    if (!statOf(real) || !['bin', 'shims'].includes(basename(real))) return false;
    // The shims of pyenv and its like choose among the versions that lie beside them.
    const parts = basename(real) === 'shims' ? ['.'] : PREFIX_PARTS;
    this.view.show(folder);
    for (const path of parts.map((part) => join(real, '..', part))) {
      if (!this.view.isRedirected(path)) this.view.show(path);
    }
    return true;
  }
}

function isProgram(path: string): boolean {
  const stats = statOf(path);
  return Boolean(stats?.isFile() && stats.mode & 0o111);
}

function startOf(path: string): string {
  // Opening a pipe that a server left in its folder would never return.
  if (!statOf(path)?.isFile()) return '';
  const start = Buffer.alloc(1024);
  attempt(() => {
    const file = openSync(path, 'r');
    readSync(file, start);
    closeSync(file);
  });
  return start.toString();
}
