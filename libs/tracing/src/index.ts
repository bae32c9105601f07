export { currentTraceId, describeSpan, failSpan, inSpan, openSpan, traceparent } from './spans.js';
export { startTracing } from './start-tracing.js';
