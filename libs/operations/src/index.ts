export { ConnectorService } from './connectors/connector.service.js';
export { readOverview } from './overview/overview.js';
export { listWorkers } from './overview/workers.js';
export { exportReceipt } from './receipts/export-receipt.js';
export { asOwner } from './reseal/as-owner.js';
export { reseal } from './reseal/reseal.js';
export { ErasureService } from './retention/erasure.service.js';
export { WebhookDelivery } from './webhooks/webhook-delivery.js';
