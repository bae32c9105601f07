/** From the ground up. A lib imports only from lower floors, so those of one floor are independent. */
const FLOORS = [
  ['contract'],
  ['config', 'client', 'plugin'],
  ['runtime'],
  ['policy'],
  ['catalog', 'journal'],
  ['audit'],
  ['connectors', 'governance'],
  ['sessions'],
  ['agent', 'gateway', 'operations', 'sandbox'],
];

const anyOf = (libs) => `^libs/(${libs.join('|')})/`;

const floorRules = FLOORS.map((libs, floor) => ({
  name: 'libs-import-only-from-lower-floors',
  severity: 'error',
  from: { path: anyOf(libs) },
  to: { path: anyOf(FLOORS.slice(floor).flat()), pathNot: '^libs/$1/' },
}));

module.exports = {
  forbidden: [
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    ...floorRules,
    {
      name: 'every-lib-has-a-floor',
      severity: 'error',
      from: {},
      to: { path: '^libs/', pathNot: anyOf(FLOORS.flat()) },
    },
    { name: 'no-unresolved', severity: 'error', from: {}, to: { couldNotResolve: true } },
    {
      name: 'libs-never-import-apps',
      severity: 'error',
      from: { path: '^libs/' },
      to: { path: '^apps/' },
    },
    {
      name: 'only-the-cli-starts-other-apps',
      severity: 'error',
      from: { path: '^apps/([^/]+)/', pathNot: '^apps/cli/' },
      to: { path: '^apps/', pathNot: '^apps/$1/' },
    },
    {
      name: 'libs-are-used-through-their-index',
      severity: 'error',
      from: { path: '^((?:apps|libs)/[^/]+)/' },
      to: { path: '^libs/', pathNot: ['^$1/', '^libs/[^/]+/src/(index|basics)\\.ts$'] },
    },
    {
      name: 'published-libs-load-no-schemas',
      severity: 'error',
      from: { path: anyOf(['client', 'plugin']) },
      to: { path: '^libs/contract/src/index', dependencyTypesNot: ['type-only'] },
    },
    {
      name: 'only-runtime-imports-typeorm',
      severity: 'error',
      from: { path: '^(apps|libs)/', pathNot: '^libs/runtime/|^apps/cli/src/operator/schema' },
      to: { path: 'node_modules/typeorm/' },
    },
    {
      name: 'libs-run-without-nest',
      severity: 'error',
      from: { path: '^libs/' },
      to: { path: 'node_modules/@nestjs/' },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.spec\\.ts$' },
    tsConfig: { fileName: 'tsconfig.json' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'node', 'default'],
    },
  },
};
