import { personAt } from '../people.js';
import { serveRows } from './serve.js';

serveRows(Number(process.argv[2]), personAt);
