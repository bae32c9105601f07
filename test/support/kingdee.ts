import { randomUUID } from 'node:crypto';
import { serve } from './http-server.js';

const SERVICES = '/K3Cloud/Kingdee.BOS.WebApi.ServicesStub';
const LARGEST_PAGE = 60;

const pathOf = (service: string) => `${SERVICES}.${service}.common.kdsvc`;

function status(MsgCode: number, Message?: string, SuccessEntitys: object[] = []) {
  const Errors = Message ? [{ FieldName: null, Message, DIndex: 0 }] : [];
  return { ResponseStatus: { IsSuccess: !Message, Errors, SuccessEntitys, MsgCode } };
}

/**
 * A stand-in for Kingdee's Web API. Everything is a POST that is answered with HTTP 200, a failed
 * sign-in sets a cookie too, rows are arrays, and a query's error poses as its only row.
 */
export async function kingdee() {
  const sessions = new Set<string>();
  const materials = Array.from({ length: 250 }, (_, n): Record<string, unknown> => {
    return { FId: n + 1, FNumber: `M-${n + 1}`, FPlant: n % 2 ? 'north' : 'south', FPrice: n * 3 };
  });
  const saves: object[] = [];

  const server = await serve(({ url, headers, body }, response) => {
    const request = JSON.parse(body);
    if (url.pathname === pathOf('AuthService.ValidateUser')) {
      const id = randomUUID();
      response.setHeader('set-cookie', [`kdservice-sessionid=${id}; path=/; HttpOnly`]);
      if (request.password !== ':a {password}') return { LoginResultType: 0, Message: body };
      sessions.add(`kdservice-sessionid=${id}`);
      return { LoginResultType: 1 };
    }

    const isQuery = url.pathname === pathOf('DynamicFormService.ExecuteBillQuery');
    if (!sessions.has(headers.cookie ?? '')) {
      const lost = { Result: status(1, 'The session is lost') };
      return isQuery ? [[lost]] : lost;
    }
    const data = typeof request.data === 'string' ? JSON.parse(request.data) : request.data;
    if (isQuery) {
      const keys: string[] = data.FieldKeys.split(',');
      if (!keys.every((key) => key in materials[0]!)) return [[{ Result: status(9, 'No field') }]];
      const filters: { FieldName: string; Value: unknown }[] = data.FilterString ?? [];
      return materials
        .filter((one) => filters.every(({ FieldName, Value }) => one[FieldName] === Value))
        .slice(data.StartRow)
        .slice(0, Math.min(data.Limit, LARGEST_PAGE))
        .map((one) => keys.map((key) => one[key]));
    }

    const material = materials.find(({ FId }) => FId === (data.Model?.FId ?? data.Id));
    if (!material) return { Result: status(8, 'No such material') };
    if (!data.Model) return { Result: { ...status(0), Result: material } };
    if (data.Model.FPrice < 0) return { Result: status(11, 'A price cannot be negative') };
    saves.push(data.Model);
    Object.assign(material, data.Model);
    return { Result: status(0, undefined, [{ Id: material.FId }]) };
  });
  return { ...server, materials, saves, endSessions: () => sessions.clear() };
}
