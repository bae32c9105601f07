import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

const fromRoot = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export default defineConfig({
  logLevel: 'warn',
  base: '/console/',
  // The orchestrator puts a fresh nonce in its place on each page that it serves.
  html: { cspNonce: 'BX_NONCE' },
  resolve: { alias: [{ find: /^@bx\/(.+)$/, replacement: fromRoot('libs/$1/src/index.ts') }] },
  build: {
    outDir: fromRoot('dist/console'),
    emptyOutDir: true,
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    license: { fileName: 'third-party-licenses.md' },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
    // The libraries' "use client" lines are for server rendering, which the console does not use.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
