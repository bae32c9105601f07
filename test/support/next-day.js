// Loaded into a bx process with --import. Each SIGUSR2 moves `new Date()` on by a day, and leaves
// `Date.now()`, which leases and deadlines use.

let days = 0;
process.on('SIGUSR2', () => console.error(`Days ahead: ${++days}.`));

globalThis.Date = new Proxy(Date, {
  construct: (Real, args) => new Real(...(args.length > 0 ? args : [Real.now() + days * 864e5])),
});
