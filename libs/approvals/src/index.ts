export { ApprovalService } from './approval.service.js';
export { ask, askIfItHappened, leaveToPeople } from './ask.js';
export { Signers } from './signers.js';
export { areMet } from './verdicts.js';
