export { ApprovalService } from './approval.service.js';
export { ask, askIfItHappened } from './ask.js';
