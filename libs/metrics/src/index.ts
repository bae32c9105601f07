export { METRICS_MEDIA_TYPE, Metrics } from './metrics.js';
export { holdsToken } from './scrape-token.js';
export { countRecords } from './count-records.js';
