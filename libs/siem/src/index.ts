export { SiemForwarder } from './siem-forwarder.js';
