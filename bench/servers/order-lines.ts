import { ORDER_LINES, orderLineAt } from '../order-lines.js';
import { serveRows } from './serve.js';

serveRows(ORDER_LINES, orderLineAt);
