import { basename, join } from 'node:path';
import { entriesOf, isWithin, routeTo, statOf, upFrom } from './paths.js';

const SOURCE_FILE = /\.([cm]?[jt]s|py)$/;
const CODE_NAMES = [
  ...['src', 'node_modules', 'package.json', 'tsconfig.json'],
  ...['pyproject.toml', 'uv.lock', '.python-version'],
];

/** A `frame` is an empty read-only folder, into which chosen entries are put. */
type Access = 'frame' | 'read' | 'write';
const FLAGS = { read: '--ro-bind', write: '--bind' };

export interface Bounds {
  /** Never shown. */
  hidden: string[];
  /** Folders of which only chosen entries are shown, as for any folder above a hidden path. */
  shared: string[];
}

/**
 * The part of the host's files that a server sees, each at its usual path. What is hidden is left
 * out and not covered, since Linux drops a cover when an editor replaces the file beneath it.
 */
export class FileView {
  private readonly mounts = new Map<string, Access>();
  private readonly links = new Map<string, string>();
  private readonly hidden: string[];
  private readonly shared: string[];

  constructor(bounds: Bounds) {
    this.hidden = bounds.hidden.map((path) => routeTo(path).real);
    this.shared = bounds.shared.map((path) => routeTo(path).real);
  }

  isHidden(path: string): boolean {
    const { real } = routeTo(path);
    return this.hidden.some((hidden) => isWithin(real, hidden));
  }

  isShared(path: string): boolean {
    const { real } = routeTo(path);
    return [...this.hidden, ...this.shared].some((inner) => isWithin(inner, real));
  }

  /** True if the server could have made this path lead elsewhere, to see more at its next start. */
  isRedirected(path: string): boolean {
    const { real, links } = routeTo(path);
    return !this.isWritable(real) && [...links.keys()].some((link) => this.isWritable(link));
  }

  /** Comes before all that is only shown. */
  allowWrites(path: string): void {
    this.mounts.set(this.follow(path), 'write');
  }

  /** Shows a path read-only. Of a shared folder, it shows the entries that `keeps` chooses. */
  show(path: string, keeps: (entry: string) => boolean = isCode): void {
    if (!statOf(path) || this.isHidden(path)) return;
    const real = this.follow(path);
    if (!this.isShared(real)) return void (this.isShown(real) || this.mounts.set(real, 'read'));

    this.mounts.set(real, 'frame');
    for (const entry of entriesOf(real).filter(keeps)) {
      const leadsBack = isWithin(real, routeTo(entry).real);
      if (!leadsBack) this.show(entry, keeps);
    }
  }

  /** Bubblewrap's arguments. The places in `taken` have been mounted already. */
  arguments(taken: string[]): string[] {
    const mounts = [...this.mounts]
      .filter(([path]) => !taken.includes(path))
      .filter(([path, access]) => access !== 'read' || !this.isShown(join(path, '..')))
      .sort(([a], [b]) => a.length - b.length);
    return [
      mounts.map(([path, access]) =>
        access === 'frame' ? ['--tmpfs', path] : [FLAGS[access], path, path],
      ),
      [...this.links].map(([link, target]) =>
        this.isShown(link) ? [] : ['--symlink', target, link],
      ),
      // A write that went to a frame would seem to succeed, and be lost.
      mounts.map(([path, access]) => (access === 'frame' ? ['--remount-ro', path] : [])),
    ].flat(2);
  }

  private follow(path: string): string {
    const { real, links } = routeTo(path);
    for (const [link, target] of links) this.links.set(link, target);
    return real;
  }

  private isShown(real: string): boolean {
    return upFrom(real).some((path) => (this.mounts.get(path) ?? 'frame') !== 'frame');
  }

  private isWritable(real: string): boolean {
    return upFrom(real).some((path) => this.mounts.get(path) === 'write');
  }
}

export function isDotfile(path: string): boolean {
  return basename(path).startsWith('.');
}

/** A source file, a manifest, installed packages, or a folder that has source files. */
export function isCode(path: string): boolean {
  if (CODE_NAMES.includes(basename(path)) || statOf(join(path, 'pyvenv.cfg'))) return true;
  return !isDotfile(path) && [path, ...entriesOf(path)].some((one) => SOURCE_FILE.test(one));
}
