export { ConnectorService } from './connectors/connector.service.js';
export { readOverview } from './overview/overview.js';
export { listWorkers } from './overview/workers.js';
export { ReceiptService } from './receipts/receipt.service.js';
export { asOwner } from './reseal/as-owner.js';
export { reseal } from './reseal/reseal.js';
export { ErasureService } from './retention/erasure.service.js';
export { WebhookDelivery } from './webhooks/webhook-delivery.js';
