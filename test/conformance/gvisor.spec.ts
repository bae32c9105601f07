import { describeDriver } from '../support/gvisor.js';
import { conformanceSuite } from './suite.js';

describeDriver('gvisor', 'under gVisor', () => conformanceSuite('gvisor'));
