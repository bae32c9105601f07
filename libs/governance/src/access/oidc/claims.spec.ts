import type { OidcConfig } from '@bx/config';
import { describe, expect, it } from '@jest/globals';
import { decidingClaims, rightsOf, subjectIn } from './claims.js';

const config = {
  subjectClaim: 'email',
  groupsClaim: 'realm_access.roles',
  groups: new Map<string, object>([
    ['north', { roles: ['analyst'], attributes: { site: 'N', level: 1 } }],
    ['south', { roles: ['analyst', 'approver'], attributes: { site: 'S', level: 1 } }],
  ]),
  attributeClaims: new Map([['team', 'https://acme.example/team']]),
} as OidcConfig;

const inGroups = (roles: unknown) => ({ realm_access: { roles } });

describe('rights', () => {
  it('join the roles and attributes of every group', () => {
    expect(rightsOf(inGroups(['south', 'north', 'other']), config)).toEqual({
      roles: ['analyst', 'approver'],
      attributes: { site: ['N', 'S'], level: 1 },
    });
  });

  it('take a single group that comes as text', () => {
    expect(rightsOf(inGroups('north'), config).roles).toEqual(['analyst']);
  });

  it.each([[undefined], [null], [['admin']], [['constructor']], ['north south'], [{ north: 1 }]])(
    'are none for the groups %j',
    (groups) => expect(rightsOf(inGroups(groups), config)).toEqual({ roles: [], attributes: {} }),
  );

  it('take an attribute from a claim, unless it does not fit', () => {
    const withTeam = (team: unknown) => rightsOf({ 'https://acme.example/team': team }, config);
    expect(withTeam(['a', 'b']).attributes).toEqual({ team: ['a', 'b'] });
    expect(withTeam({ nested: true }).attributes).toEqual({});
  });

  it('leave out an id that has lost digits as a number', () => {
    const attributesWith = (team: unknown) =>
      rightsOf({ 'https://acme.example/team': team }, config).attributes;
    expect(attributesWith(Number('123456789012345678'))).toEqual({});
    expect(attributesWith('123456789012345678')).toEqual({ team: '123456789012345678' });
  });

  it('come out the same from the claims that are stored', () => {
    const claims = { ...inGroups(['north']), 'https://acme.example/team': 'a', birthdate: '1990' };
    const stored = decidingClaims(claims, config);
    expect(rightsOf(stored, config)).toEqual(rightsOf(claims, config));
    expect(JSON.stringify(stored)).not.toContain('1990');
  });
});

describe('the subject', () => {
  it('is not an address that the provider says is unverified', () => {
    expect(subjectIn({ email: 'a@acme.example' }, config)).toBe('a@acme.example');
    expect(() => subjectIn({ email: 'a@acme.example', email_verified: false }, config)).toThrow(
      'has not verified',
    );
  });

  it.each([[undefined], [''], ['a\0b'], [7]])('is not %j', (email) => {
    expect(() => subjectIn({ email }, config)).toThrow('no usable "email" claim');
  });
});
