openapi: 3.0.3
info: { title: Library, version: 1.0 }
servers: [{ url: /relative }]
x-shared: &paging
  in: query
  schema: { type: integer, minimum: 0, exclusiveMinimum: true, default: 20 }
paths:
  /books:
    get:
      operationId: books/list
      summary: List the books
      parameters:
        - { <<: *paging, name: limit }
        - { name: tag, in: query, schema: { type: array, items: { type: string } } }
        - { name: ids, in: query, explode: false, schema: { type: array } }
        - { name: filter, in: query, style: deepObject, schema: { type: object } }
        - { name: "page[era]", in: query, schema: { type: string, enum: [1900, no] } }
        - { name: X-Trace, in: header, schema: { type: string } }
        - { name: X-Key, in: header, required: true, schema: { type: string } }
  /books/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    patch:
      operationId: updateBook
      parameters:
        - { name: id, in: query, schema: { type: boolean } }
      requestBody:
        required: true
        content:
          application/xml: {}
          application/merge-patch+json:
            schema: { $ref: "#/components/schemas/Book" }
    delete: {}
  /loans:
    post:
      operationId: borrow
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: { type: object }
  /unmappable:
    post:
      operationId: upload
      requestBody: { content: { multipart/form-data: {} } }
    put:
      operationId: badExternal
      parameters: [$ref: "other.yaml#/Id"]
    get:
      operationId: badLoop
      parameters: [$ref: "#/components/parameters/Loop"]
components:
  parameters:
    Id: { name: id, in: path, schema: { type: string } }
    Loop: { $ref: "#/components/parameters/Loop" }
  schemas:
    Book:
      type: object
      required: [id, title]
      properties:
        id: { type: string, readOnly: true }
        title: { type: string, nullable: true, example: Emma }
        copies: { type: integer, default: 1 }
        sequel: { $ref: "#/components/schemas/Book" }
