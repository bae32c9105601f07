import type { Supplier } from '../records.js';
import { round } from '../rounding.js';
import type { Random } from './random.js';

const SUPPLIERS = 60;
const POOR_SUPPLIERS = 4;

const BRANDS = [
  ['Amber Crane', '琥鹤'],
  ['Blue Heron', '蓝鹭'],
  ['Cedar Gate', '杉门'],
  ['Cloud Ridge', '云岭'],
  ['Copper Fox', '铜狐'],
  ['East Lantern', '东灯'],
  ['Iron Lotus', '铁莲'],
  ['Jade Otter', '玉獭'],
  ['Maple Ford', '枫津'],
  ['Pine Harbor', '松港'],
  ['Silver Reed', '银苇'],
  ['Stone Lark', '石雀'],
] as const;

const TRADES = [
  ['Alloys', '合金'],
  ['Bearings', '轴承'],
  ['Castings', '铸造'],
  ['Circuits', '电路'],
  ['Motors', '电机'],
  ['Plastics', '塑胶'],
  ['Tooling', '模具'],
  ['Valves', '阀门'],
] as const;

const DIALLING_CODES = { CN: 86, DE: 49, MY: 60, SG: 65, VN: 84 };
const COUNTRIES = ['CN', 'CN', 'CN', 'CN', 'DE', 'MY', 'SG', 'VN'] as const;

export function seedSuppliers(random: Random): Supplier[] {
  const names = BRANDS.flatMap(([brand, brandZh]) =>
    TRADES.map(([trade, tradeZh]) => ({
      name: `${brand} ${trade}`,
      name_zh: `${brandZh}${tradeZh}有限公司`,
    })),
  );

  const firms = random
    .shuffled(names)
    .slice(0, SUPPLIERS)
    .map((firm, index) => {
      const country = random.pick(COUNTRIES);
      const rating = index < POOR_SUPPLIERS ? random.between(1.5, 2.6) : random.between(3.4, 5);
      return {
        ...firm,
        country,
        bank_account: `62${random.digits(17)}`,
        phone: `+${DIALLING_CODES[country]} 555 ${random.digits(3)} ${random.digits(4)}`,
        rating: round(rating, 1),
      };
    });

  return random.shuffled(firms).map((firm, index) => ({ supplier_id: index + 1, ...firm }));
}
