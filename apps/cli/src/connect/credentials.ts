import { unescape } from 'node:querystring';
import { BxError } from '@bx/contract';

export interface CredentialOptions {
  tokenEnv?: string;
  header?: string;
  user?: string;
  passwordEnv?: string;
}

const SECRET_PARAMETER = /pass|pwd|secret|token|key|sig|auth|^code$/i;

/** Secrets go into the config as `${NAME}`. This keeps the values for as long as the command runs. */
export class Variables {
  /** Those that the user has yet to set, each with what it should hold. */
  readonly unset = new Map<string, string>();
  readonly env = { ...process.env };

  constructor(private readonly connector: string) {}

  /** What was given in place of a variable's name may be the secret itself, so it is not repeated. */
  named(option: string, name: string): string {
    if (/^[A-Za-z_]\w*$/.test(name) && this.env[name]) return `\${${name}}`;
    throw usage(
      `${option} takes the name of an environment variable that is set, such as ERP_TOKEN.`,
    );
  }

  /** For a secret that came inside the address. */
  holding(value: string, suffix: string, meaning: string): string {
    const isSame = (name: string): boolean =>
      this.env[name] === value && name.endsWith(`_${suffix}`);
    let name = Object.keys(this.env).find(isSame);
    if (!name) {
      name = `${this.connector.toUpperCase()}_${suffix}`;
      while (name in this.env) name += '_2';
      this.env[name] = value;
      this.unset.set(name, meaning);
    }
    return `\${${name}}`;
  }
}

/** The `auth` that the options and the address ask for, and the address without its secrets. */
export function takeCredentials(
  given: URL,
  { tokenEnv, header, user, passwordEnv }: CredentialOptions,
  variables: Variables,
): { url: URL; auth: object[] } {
  const url = new URL(given);
  const auth: object[] = [];
  if (header && !tokenEnv) throw usage('--header needs --token-env.');
  if (!user !== !passwordEnv) throw usage('--user and --password-env go together.');

  if (tokenEnv) {
    const token = variables.named('--token-env', tokenEnv);
    auth.push(header ? { type: 'apiKey', header, key: token } : { type: 'bearer', token });
  }
  if (user && passwordEnv) {
    auth.push({
      type: 'basic',
      username: user,
      password: variables.named('--password-env', passwordEnv),
    });
  } else if (url.username) {
    const [username = '', password] = [url.username, url.password].map((part) => unescape(part));
    auth.push(
      password
        ? {
            type: 'basic',
            username,
            password: variables.holding(password, 'PASSWORD', 'the password'),
          }
        : {
            type: 'basic',
            username: variables.holding(username, 'TOKEN', 'the key before the @'),
            password: '',
          },
    );
  }
  for (const [query, value] of given.searchParams) {
    if (!SECRET_PARAMETER.test(query)) continue;
    auth.push({
      type: 'apiKey',
      query,
      key: variables.holding(value, 'TOKEN', `the value of ${query}`),
    });
    url.searchParams.delete(query);
  }
  url.username = url.password = url.hash = '';
  return { url, auth };
}

export function usage(message: string): BxError {
  return new BxError('invalid_request', message);
}
