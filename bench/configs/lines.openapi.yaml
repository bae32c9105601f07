openapi: 3.1.0
info: { title: Order lines, version: '1' }
paths:
  /lines:
    get:
      operationId: getLines
      parameters:
        - { name: count, in: query, schema: { type: integer } }
        - { name: offset, in: query, schema: { type: integer } }
        - { name: limit, in: query, schema: { type: integer } }
      responses:
        '200': { description: A page of lines }
