import { conformanceSuite } from './suite.js';

conformanceSuite('namespaces');
