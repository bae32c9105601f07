/** As much of a browser as sign-in needs: it keeps cookies, and follows redirects one at a time. */
export class CookieClient {
  readonly cookies = new Map<string, string>();
  csrfToken = '';

  constructor(private readonly url: string) {}

  async send(address: string, { headers, ...init }: RequestInit = {}) {
    const cookie = [...this.cookies].map(([name, value]) => `${name}=${value}`).join('; ');
    const response = await fetch(new URL(address, this.url), {
      ...init,
      redirect: 'manual',
      headers: { cookie, ...(headers as object) },
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name = '', value] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    const location = response.headers.get('location');
    const text = await response.text();
    return {
      status: response.status,
      headers: response.headers,
      location: location ? new URL(location, response.url).href : '',
      json: response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : undefined,
    };
  }

  /** A request as the console sends it. */
  async api(route: string, body?: object, headers = {}) {
    const [method, path = ''] = route.split(' ');
    const response = await this.send(path, {
      method,
      body: body && JSON.stringify(body),
      headers: { 'content-type': 'application/json', 'x-csrf-token': this.csrfToken, ...headers },
    });
    this.csrfToken = response.json?.csrfToken ?? this.csrfToken;
    return response;
  }

  /** Logs in at the provider, and resolves to the address at bx to which that sends the browser. */
  async visitProvider(account: string, query = 'tenant=acme') {
    const start = await this.send(`/v1/auth/oidc/start?${query}`);
    return this.logIn(account, start.location);
  }

  /** The same, from the provider's authorization address. */
  async logIn(account: string, address: string) {
    const form = await this.send(address);
    const body = new URLSearchParams({ login: account });
    const submitted = await this.send(form.location, { method: 'POST', body });
    return (await this.send(submitted.location)).location;
  }

  /** Resolves to the console's path at which the sign-in ends. */
  async signIn(account: string, query?: string) {
    const { location } = await this.send(await this.visitProvider(account, query));
    await this.api('GET /v1/me');
    return location.replace(this.url, '');
  }
}
