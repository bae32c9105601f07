export default {
  roots: ['apps', 'libs', 'sandbox-images', 'sdk-stubs', 'test'],
  testMatch: ['**/*.spec.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: {
    '^@bx/(.+)$': '<rootDir>/libs/$1/src/index.ts',
    '^(\\.{1,2}/.+)\\.js$': ['$1.js', '$1.ts'],
  },
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2024',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
        },
      },
    ],
  },
  testTimeout: 120_000,
  // One more than CI's cores, since these tests spend much of their time waiting.
  maxWorkers: 3,
  // ioredis keeps a timer for two seconds after it has closed a connection that was already lost.
  workerGracefulExitTimeout: 3000,
};
