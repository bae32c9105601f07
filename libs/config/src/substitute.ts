import type { Issue } from './schema-issues.js';

const REFERENCE = /\$(\$?)\{([^}]*)\}/g;
const NAME_AND_DEFAULT = /^([A-Za-z_]\w*)(?::-(.*))?$/s;

/**
 * Replaces `${NAME}` and `${NAME:-default}` in parsed values, so that a variable's content can
 * never change the file's structure. `$${` stands for a literal `${`.
 */
export function substitute(
  value: unknown,
  env: NodeJS.ProcessEnv,
  issues: Issue[],
  path: PropertyKey[] = [],
): unknown {
  const recurse = (child: unknown, key: PropertyKey): unknown =>
    substitute(child, env, issues, [...path, key]);
  if (Array.isArray(value)) return value.map(recurse);
  if (typeof value === 'object' && value !== null) {
    return Object.fromEntries(Object.entries(value).map(([key, v]) => [key, recurse(v, key)]));
  }
  if (typeof value !== 'string') return value;

  return value.replace(REFERENCE, (whole, escaped: string, inner: string) => {
    const [, name, fallback] = NAME_AND_DEFAULT.exec(inner) ?? [];
    if (escaped) return whole.slice(1);
    if (!name) {
      // Left as it is, a mistyped reference would become a secret that anyone can read.
      issues.push({
        path,
        message: 'has a ${…} that is not a variable. For a literal one, write $${',
      });
      return whole;
    }
    const found = fallback === undefined ? env[name] : env[name] || fallback;
    if (found === undefined) {
      issues.push({ path, message: `needs the environment variable ${name}, which is not set` });
    }
    return found ?? whole;
  });
}
