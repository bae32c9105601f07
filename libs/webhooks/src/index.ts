export { WebhookDelivery } from './webhook-delivery.js';
