// Loaded into each role. V8 keeps its garbage until memory is short, which would look like a leak.

process.on('SIGUSR2', () => globalThis.gc?.({ type: 'major', flavor: 'last-resort' }));
