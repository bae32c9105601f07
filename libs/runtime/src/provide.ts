/** Names something that can be injected. A class is its own token. */
export type Token<T> = NewableFunction & { prototype: T };

type Tokens<Args extends unknown[]> = { [Place in keyof Args]: Token<Args[Place]> };

/** A factory provider, as Nest takes it. */
interface Provider<T> {
  provide: Token<T>;
  useFactory: (...args: never[]) => T | Promise<T>;
  inject: Token<unknown>[];
}

/** A token for something that is no class, such as an interface or a setting. */
export function token<T>(name: string): Token<T> {
  return Symbol(name) as unknown as Token<T>;
}

/** Libs have no decorators, so a module names what a constructor takes. The compiler checks it. */
export function provide<T, Args extends unknown[]>(
  service: Token<T> & (new (...args: Args) => T),
  ...inject: NoInfer<Tokens<Args>>
): Provider<T> {
  return provideBy<T, Args>(service, (...args) => new service(...args), ...inject);
}

/** The same for something that a function makes. */
export function provideBy<T, Args extends unknown[]>(
  provided: Token<T>,
  make: (...args: Args) => NoInfer<T | Promise<T>>,
  ...inject: NoInfer<Tokens<Args>>
): Provider<T> {
  return { provide: provided, useFactory: make as () => T | Promise<T>, inject };
}
