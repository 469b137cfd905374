info:
  description: 'Measure how much hedging a person wants from a set-valued classifier.


    Upload a data set of predictions, start a session, and post answers until the
    session ends. It

    then gives the model to deploy, what misses and hedges cost that person, and an
    interval [β, γ] for

    their utility parameter θ. A study does the same for a panel, from one link.

    '
  title: Hedgemeter
  version: 0.3.0
security:
- key: []
paths:
  /v1/datasets:
    post:
      parameters:
      - in: header
        name: Idempotency-Key
        description: A random text, such as a UUID, that makes this request safe to
          repeat. For at least 24 hours, the same caller, key and request get the
          same record, as it then stands, or 409 if it has been deleted. A different
          request with that key gets 422.
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
        required: false
      - in: query
        name: label
        description: The column of true classes.
        schema:
          type: string
        required: false
      - in: query
        name: id
        description: 'The column of ids. Empty: number the rows.'
        schema:
          type: string
        required: false
      - in: query
        name: models
        description: The columns of predictions; `*` stands for any text. Separate
          them with commas, or repeat the parameter.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: probabilities
        description: 'The columns of class probabilities, as in `proba_*`. Empty:
          none. Separate them with commas, or repeat the parameter.'
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: logits
        description: The columns of logits, to be turned into probabilities by softmax.
          Separate them with commas, or repeat the parameter.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: display
        description: Columns to show to respondents, whatever they look like. Separate
          them with commas, or repeat the parameter.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: ignore
        description: Columns to leave out. Separate them with commas, or repeat the
          parameter.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: classes
        description: Every class, in the order of the values in masks and lists of
          probabilities. Separate them with commas, or repeat the parameter.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: levels
        description: The confidence levels of masks, in the order of their last axis.
        schema:
          type: array
          items:
            type: number
            minimum: 0.0
            maximum: 1.0
        required: false
        explode: false
        style: form
      - in: query
        name: separator
        description: 'Of CSV: one character, or `tab`.'
        schema:
          type: string
        required: false
      - in: query
        name: encoding
        description: Of text that is not UTF-8, as in `cp1252`.
        schema:
          type: string
        required: false
      - in: query
        name: sheet
        description: The name of the workbook's sheet to read.
        schema:
          type: string
        required: false
      - in: query
        name: name
        description: A display name.
        schema:
          type: string
          minLength: 1
          maxLength: 200
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        '409':
          $ref: '#/components/responses/CONFLICT'
      summary: Upload predictions
      description: 'Send JSON, NDJSON, CSV, TSV, Parquet or xlsx, as the body or as
        a form''s file, gzipped or not.

        Statistics cover every row; only a bounded pool of examples is stored.'
      tags:
      - datasets
      operationId: upload_dataset
      requestBody:
        description: A row for each instance, with its label and each model's class
          or set of classes, or class probabilities. JSON may be an array of rows,
          rows under `instances`, a data frame by column, or arrays under `labels`,
          `predictions`, `masks` and `probabilities`. It may be gzipped, and takes
          at most 1,024 MB as sent.
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: true
            example:
              classes:
              - opel
              - saab
              labels:
              - saab
              - opel
              predictions:
                precise:
                - opel
                - opel
              masks:
                hedging:
                - - true
                  - true
                - - true
                  - true
          application/x-ndjson:
            schema:
              type: string
              format: binary
            example: '{"label": "saab", "predictions": {"precise": ["opel"], "hedging":
              ["opel", "saab"]}}

              {"label": "opel", "predictions": {"precise": ["opel"], "hedging": ["opel",
              "saab"]}}

              '
          text/csv:
            schema:
              type: string
              format: binary
            example: 'label,precise,hedging

              saab,opel,opel|saab

              opel,opel,opel|saab

              '
          text/tab-separated-values:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
          application/x-npz:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
    get:
      parameters:
      - in: query
        name: after
        description: '`next` from the page before.'
        schema:
          type: string
          default: ''
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DatasetPage'
      summary: List data sets
      tags:
      - datasets
      operationId: list_datasets
  /v1/datasets/{dataset_id}:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
      summary: Describe a data set
      tags:
      - datasets
      operationId: get_dataset
    parameters:
    - in: path
      name: dataset_id
      required: true
      schema:
        type: string
        minLength: 1
    delete:
      parameters:
      - in: query
        name: with_sessions
        description: Delete its studies, sessions and answers too.
        schema:
          type: boolean
          default: false
        required: false
      - in: query
        name: with_follow_ups
        description: 'Needed if its studies have follow-ups on other data sets: whether
          to delete those too.'
        schema:
          type:
          - boolean
          - 'null'
          default: null
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '204':
          description: No Content
      summary: Delete a data set
      description: One that has sessions or studies is kept, unless the caller asks
        for those to go too.
      tags:
      - datasets
      operationId: delete_dataset
  /v1/datasets/{dataset_id}/ranking:
    get:
      parameters:
      - in: query
        name: models
        description: Compare only these.
        schema:
          type: array
          minItems: 1
          items:
            type: string
        required: false
        explode: false
        style: form
      - in: query
        name: min_coverage
        description: Rule out models whose coverage is lower.
        schema:
          type: number
          minimum: 0.0
          maximum: 1.0
        required: false
      - in: query
        name: min_class_coverage
        description: Rule out models whose coverage of one of these classes is lower.
          As JSON.
        schema:
          type: string
          example: '{"saab": 0.9}'
        required: false
      - in: query
        name: prevalence
        description: Each class's share of the cases in production. As JSON.
        schema:
          type: string
          example: '{"bus": 0.1, "opel": 0.4, "saab": 0.4, "van": 0.1}'
        required: false
      - in: query
        name: beta
        schema:
          type: number
          default: 1.0
          minimum: 1.0
          maximum: 3.0
        required: false
      - in: query
        name: gamma
        schema:
          type: number
          default: 3.0
          minimum: 1.0
          maximum: 3.0
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ranking'
      summary: Rank the models over an interval of θ
      tags:
      - datasets
      operationId: rank_models
    parameters:
    - in: path
      name: dataset_id
      required: true
      schema:
        type: string
        minLength: 1
    post:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CostRanking'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
      summary: Rank the models by known costs
      description: 'With probabilities, the rule for these costs competes as `tailored`.
        Nothing is stored. A

        session''s `costs` can be sent as they are.'
      tags:
      - datasets
      operationId: rank_models_by_costs
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/KnownCosts'
            examples:
              A costly class, and referrals:
                value:
                  costs:
                    miss:
                      saab: 5
                    sizes:
                    - size: 0
                      handling: 0.5
                      harm: 0
                    - size: 2
                      handling: 0.3
                      harm: 0.25
  /v1/datasets/{dataset_id}/classes:
    get:
      parameters:
      - in: query
        name: models
        description: Compare only these.
        schema:
          type: array
          minItems: 1
          items:
            type: string
        required: false
        explode: false
        style: form
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Classes'
      summary: Show how each model serves each class
      tags:
      - datasets
      operationId: describe_classes
    parameters:
    - in: path
      name: dataset_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/datasets/{dataset_id}/group:
    get:
      parameters:
      - in: query
        name: models
        description: Compare only these.
        schema:
          type: array
          minItems: 1
          items:
            type: string
        required: false
        explode: false
        style: form
      - in: query
        name: min_coverage
        description: Rule out models whose coverage is lower.
        schema:
          type: number
          minimum: 0.0
          maximum: 1.0
        required: false
      - in: query
        name: min_class_coverage
        description: Rule out models whose coverage of one of these classes is lower.
          As JSON.
        schema:
          type: string
          example: '{"saab": 0.9}'
        required: false
      - in: query
        name: prevalence
        description: Each class's share of the cases in production. As JSON.
        schema:
          type: string
          example: '{"bus": 0.1, "opel": 0.4, "saab": 0.4, "van": 0.1}'
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Group'
      summary: Compare the people who have answered on a data set
      description: The recommendation also meets the floors and limits of every session
        that counts.
      tags:
      - datasets
      operationId: summarise_group
    parameters:
    - in: path
      name: dataset_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/uploads/preview:
    post:
      parameters:
      - in: query
        name: label
        description: The column of true classes.
        schema:
          type: string
        required: false
      - in: query
        name: id
        description: 'The column of ids. Empty: number the rows.'
        schema:
          type: string
        required: false
      - in: query
        name: models
        description: The columns of predictions; `*` stands for any text. Separate
          them with commas, or repeat the parameter.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: probabilities
        description: 'The columns of class probabilities, as in `proba_*`. Empty:
          none. Separate them with commas, or repeat the parameter.'
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: logits
        description: The columns of logits, to be turned into probabilities by softmax.
          Separate them with commas, or repeat the parameter.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: display
        description: Columns to show to respondents, whatever they look like. Separate
          them with commas, or repeat the parameter.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: ignore
        description: Columns to leave out. Separate them with commas, or repeat the
          parameter.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: classes
        description: Every class, in the order of the values in masks and lists of
          probabilities. Separate them with commas, or repeat the parameter.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: levels
        description: The confidence levels of masks, in the order of their last axis.
        schema:
          type: array
          items:
            type: number
            minimum: 0.0
            maximum: 1.0
        required: false
        explode: false
        style: form
      - in: query
        name: separator
        description: 'Of CSV: one character, or `tab`.'
        schema:
          type: string
        required: false
      - in: query
        name: encoding
        description: Of text that is not UTF-8, as in `cp1252`.
        schema:
          type: string
        required: false
      - in: query
        name: sheet
        description: The name of the workbook's sheet to read.
        schema:
          type: string
        required: false
      - in: query
        name: name
        description: A display name.
        schema:
          type: string
          minLength: 1
          maxLength: 200
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/UploadPreview'
      summary: Preview an upload
      description: 'The body and the query are those of an upload. The reply gives
        each column''s role, some of its

        values, and the query for each other role that it could have. A file that
        an upload would

        refuse with a 422 gets a 200 here, with the cause under `refusal`.'
      tags:
      - uploads
      operationId: preview_upload
      requestBody:
        description: A row for each instance, with its label and each model's class
          or set of classes, or class probabilities. JSON may be an array of rows,
          rows under `instances`, a data frame by column, or arrays under `labels`,
          `predictions`, `masks` and `probabilities`. It may be gzipped, and takes
          at most 1,024 MB as sent.
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: true
            example:
              classes:
              - opel
              - saab
              labels:
              - saab
              - opel
              predictions:
                precise:
                - opel
                - opel
              masks:
                hedging:
                - - true
                  - true
                - - true
                  - true
          application/x-ndjson:
            schema:
              type: string
              format: binary
            example: '{"label": "saab", "predictions": {"precise": ["opel"], "hedging":
              ["opel", "saab"]}}

              {"label": "opel", "predictions": {"precise": ["opel"], "hedging": ["opel",
              "saab"]}}

              '
          text/csv:
            schema:
              type: string
              format: binary
            example: 'label,precise,hedging

              saab,opel,opel|saab

              opel,opel,opel|saab

              '
          text/tab-separated-values:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
          application/x-npz:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
  /v1/studies:
    post:
      parameters:
      - in: header
        name: Idempotency-Key
        description: A random text, such as a UUID, that makes this request safe to
          repeat. For at least 24 hours, the same caller, key and request get the
          same record, as it then stands, or 409 if it has been deleted. A different
          request with that key gets 422.
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Study'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
      summary: Open a study
      description: Send its `invite_url` to the panel. Each person gives a name, and
        gets a session of their own.
      tags:
      - studies
      operationId: open_study
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewStudy'
            examples:
              a panel:
                value:
                  dataset_id: demo
                  name: Reading postcodes
    get:
      parameters:
      - in: query
        name: after
        description: '`next` from the page before.'
        schema:
          type: string
          default: ''
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: name
        description: Only those of exactly this name.
        schema:
          type:
          - string
          - 'null'
          default: null
        required: false
      - in: query
        name: dataset_id
        description: Only this data set's.
        schema:
          type:
          - string
          - 'null'
          default: null
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StudyPage'
      summary: List studies, newest first
      tags:
      - studies
      operationId: list_studies
  /v1/studies/{study_id}:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Study'
        '304':
          description: '`If-None-Match` has the `ETag` of the reply as it stands.'
      summary: Read a study
      tags:
      - studies
      operationId: get_study
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
    patch:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Study'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
      summary: Change a study's name, instructions, webhook, floors or production
        shares
      description: A webhook whose address is changed or removed gets a new `webhook_secret`.
      tags:
      - studies
      operationId: change_study
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StudyChange'
            examples:
              a new name:
                value:
                  name: Reading postcodes, second site
    delete:
      parameters:
      - in: query
        name: with_follow_ups
        description: 'Needed if it has any: whether to delete them too.'
        schema:
          type:
          - boolean
          - 'null'
          default: null
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '204':
          description: No Content
      summary: Delete a study and its members' sessions
      description: Its data set stays. Its adopted decisions go, and events that wait
        for its webhook are dropped.
      tags:
      - studies
      operationId: delete_study
  /v1/studies/{study_id}/summary:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StudySummary'
        '304':
          description: '`If-None-Match` has the `ETag` of the reply as it stands.'
      summary: Read where a study stands
      description: It lists no members, so this is the call to poll.
      tags:
      - studies
      operationId: get_study_summary
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/studies/{study_id}/follow-ups:
    post:
      parameters:
      - in: header
        name: Idempotency-Key
        description: A random text, such as a UUID, that makes this request safe to
          repeat. For at least 24 hours, the same caller, key and request get the
          same record, as it then stands, or 409 if it has been deleted. A different
          request with that key gets 422.
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Study'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
      summary: Ask the same people about other models
      description: 'Each member who counts gets a session that starts from their answers,
        and asks at most ten

        questions. Send their `respondent_url` to those whose session is `active`:
        the rest need none.'
      tags:
      - studies
      operationId: open_follow_up
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewFollowUp'
            examples:
              other models:
                value:
                  dataset_id: demo
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/studies/{study_id}/results-link:
    post:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Study'
      summary: Make a new `results_url`
      description: The old one stops working.
      tags:
      - studies
      operationId: replace_results_link
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
    delete:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '204':
          description: No Content
      summary: Revoke the `results_url`
      tags:
      - studies
      operationId: revoke_results_link
  /v1/studies/{study_id}/history:
    get:
      parameters:
      - in: query
        name: after
        description: '`next` from the page before.'
        schema:
          type: string
          default: ''
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/History'
      summary: List what was done to a study, newest first
      description: It has the people left out or deleted, the settings changed and
        the decisions adopted.
      tags:
      - studies
      operationId: get_history
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/studies/{study_id}/webhook-secret:
    post:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Study'
      summary: Make a new `webhook_secret`
      description: For 24 hours, each event is signed with both the new secret and
        the old one.
      tags:
      - studies
      operationId: rotate_webhook_secret
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/studies/{study_id}/deliveries:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Deliveries'
      summary: Read how far a study's events have reached its webhook
      description: '`WebhookEvent` describes what is posted.'
      tags:
      - studies
      operationId: get_deliveries
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/studies/{study_id}/preview:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Question'
      summary: See a first question, as a member would
      description: It starts no session, and cannot be answered.
      tags:
      - studies
      operationId: preview_study
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/datasets/{dataset_id}/preview:
    post:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Question'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
      summary: See a first question, before opening a study
      description: It starts no session, and cannot be answered.
      tags:
      - studies
      operationId: preview_dataset
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Preview'
            examples:
              by default:
                value: {}
    parameters:
    - in: path
      name: dataset_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/studies/{study_id}/sessions:
    post:
      parameters:
      - in: header
        name: Idempotency-Key
        description: A random text, such as a UUID, that makes this request safe to
          repeat. For at least 24 hours, the same caller, key and request get the
          same record, as it then stands, or 409 if it has been deleted. A different
          request with that key gets 422.
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
      summary: Start a new member's session
      description: 'The token in `invite_url` opens this call, and gets 409 while
        the invitation is closed or full,

        or if the name is taken. A key can add people in any of these cases.'
      tags:
      - members
      operationId: join_study
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewMember'
            examples:
              a person:
                value:
                  respondent: nurse 1
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/studies/{study_id}/members:
    get:
      parameters:
      - in: query
        name: after
        description: '`next` from the page before.'
        schema:
          type: string
          default: ''
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: only
        description: '`losing`: those who count, and lose by the recommendation.'
        schema:
          type:
          - string
          - 'null'
          default: null
          enum:
          - counted
          - not_counted
          - losing
          - null
        required: false
      - in: query
        name: name
        description: Only those whose name has this in it, in any case.
        schema:
          type:
          - string
          - 'null'
          default: null
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MemberPage'
      summary: List a study's members
      description: To send somebody their link again, find them by `name`, and take
        their `respondent_url`.
      tags:
      - members
      operationId: list_members
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/studies/{study_id}/members/{session_id}:
    patch:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StudyMember'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
      summary: Leave a session out of the decision, or take it back in
      description: To remove a person altogether, delete their session.
      tags:
      - members
      operationId: change_member
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MemberChange'
            examples:
              leave out:
                value:
                  left_out: true
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
    - in: path
      name: session_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/studies/{study_id}/invitation:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Welcome'
      summary: Read what an invited person is told
      tags:
      - members
      operationId: get_invitation
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
    patch:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Study'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
      summary: Close or open the invitation, or change how many it admits
      tags:
      - members
      operationId: change_invitation
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/InvitationChange'
            examples:
              close it:
                value:
                  open: false
    post:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Study'
      summary: Make a new `invite_url`
      description: 'The old one stops working, and those who came by it stay. The
        new one admits as many people

        again. If the invitation was closed, it stays closed.'
      tags:
      - members
      operationId: replace_invitation
  /v1/studies/{study_id}/recommendation:
    get:
      parameters:
      - in: query
        name: dataset_id
        description: Other models to judge, on the same classes. It needs a key.
        schema:
          type:
          - string
          - 'null'
          default: null
          minLength: 1
        required: false
      - in: query
        name: incumbent
        description: The candidate that is deployed now. With `dataset_id`, the default
          is the one that was adopted. Give an empty value for none.
        schema:
          type:
          - string
          - 'null'
          default: null
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Advice'
      summary: Read what the panel should deploy
      description: 'Other models are judged by the answers that have been given, with
        no new question. It gets 409

        while nobody counts.'
      tags:
      - advice
      operationId: get_study_recommendation
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/studies/{study_id}/rule:
    get:
      parameters:
      - in: query
        name: dataset_id
        description: Other models to judge, on the same classes. It needs a key.
        schema:
          type:
          - string
          - 'null'
          default: null
          minLength: 1
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rule'
      summary: Read the rule that is tailored to the panel's costs
      description: 'With `dataset_id`, it is fitted to that data set''s probabilities,
        as for a retrained model. It

        gets 409 without probabilities, and while nobody counts.'
      tags:
      - advice
      operationId: get_study_rule
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/studies/{study_id}/decisions:
    post:
      parameters:
      - in: header
        name: Idempotency-Key
        description: A random text, such as a UUID, that makes this request safe to
          repeat. For at least 24 hours, the same caller, key and request get the
          same record, as it then stands, or 409 if it has been deleted. A different
          request with that key gets 422.
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AdoptedDecision'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
      summary: Adopt the advice
      description: 'The record holds all that the advice rests on, and never changes.
        Later judgements take its

        model as the incumbent. It gets 409 while nobody counts.'
      tags:
      - advice
      operationId: adopt_decision
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewDecision'
            examples:
              today's advice:
                value: {}
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DecisionList'
      summary: List the adopted decisions, newest first
      tags:
      - advice
      operationId: list_decisions
  /v1/studies/{study_id}/decisions/{decision_id}:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AdoptedDecision'
      summary: Read an adopted decision
      tags:
      - advice
      operationId: get_decision
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
    - in: path
      name: decision_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/studies/{study_id}/decisions/{decision_id}/rule:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rule'
      summary: Read the rule that was adopted
      description: It gets 409 if the decision adopted an uploaded model.
      tags:
      - advice
      operationId: get_decision_rule
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
    - in: path
      name: decision_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/studies/{study_id}/dataset:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
      summary: Describe a study's data set
      tags:
      - advice
      operationId: get_study_dataset
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/studies/{study_id}/classes:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Classes'
      summary: Show how each of a study's models serves each class
      tags:
      - advice
      operationId: describe_study_classes
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/studies/{study_id}/ranking:
    post:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CostRanking'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
      summary: Rank a study's models by other costs
      description: 'Start from the recommendation''s `costs`. The study''s models
        and floors on coverage hold, unless

        the request has its own. Nothing is stored.'
      tags:
      - advice
      operationId: rank_study_models
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/KnownCosts'
            examples:
              A costly class, and referrals:
                value:
                  costs:
                    miss:
                      saab: 5
                    sizes:
                    - size: 0
                      handling: 0.5
                      harm: 0
                    - size: 2
                      handling: 0.3
                      harm: 0.25
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/sessions:
    post:
      parameters:
      - in: header
        name: Idempotency-Key
        description: A random text, such as a UUID, that makes this request safe to
          repeat. For at least 24 hours, the same caller, key and request get the
          same record, as it then stands, or 409 if it has been deleted. A different
          request with that key gets 422.
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
          links:
            answer:
              operationId: answer_question
              parameters:
                session_id: $response.body#/id
              requestBody:
                question_id: $response.body#/question/id
        '409':
          $ref: '#/components/responses/CONFLICT'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
      summary: Start a session
      description: The reply holds the first question, and the link to send to the
        respondent.
      tags:
      - sessions
      operationId: start_session
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSession'
            examples:
              on real instances:
                value:
                  dataset_id: demo
                  respondent: inspector 1
              to choose a model:
                value:
                  dataset_id: demo
                  goal: choose_model
              without data:
                value:
                  builder: scenario
                  accuracy: 0.8
    get:
      parameters:
      - in: query
        name: after
        description: '`next` from the page before.'
        schema:
          type: string
          default: ''
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: dataset_id
        description: Only this data set's.
        schema:
          type:
          - string
          - 'null'
          default: null
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SessionPage'
      summary: List sessions
      tags:
      - sessions
      operationId: list_sessions
  /v1/sessions/{session_id}:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
      summary: Read a session
      tags:
      - sessions
      operationId: get_session
    parameters:
    - in: path
      name: session_id
      required: true
      schema:
        type: string
        minLength: 1
    delete:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '204':
          description: No Content
      summary: Delete a session and its answers
      description: 'A study''s member is deleted as a person: from that study, its
        follow-ups and those it follows.'
      tags:
      - sessions
      operationId: delete_session
  /v1/sessions/{session_id}/posterior:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Posterior'
      summary: Read how likely each θ is
      tags:
      - sessions
      operationId: get_posterior
    parameters:
    - in: path
      name: session_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/sessions/{session_id}/concerns:
    post:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
      summary: Say which classes stand out, before the first answer
      description: 'This is optional. It is weighed as evidence, and the reply has
        a new first question. The same

        concerns again change nothing, so the call is safe to repeat. Others replace
        them, or get 409

        once an answer stands. A session with the paper''s utility gets 409.'
      tags:
      - questions
      operationId: state_concerns
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Concerns'
            examples:
              one grave class:
                value:
                  grave:
                  - poisonous
                  alarms: []
    parameters:
    - in: path
      name: session_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/sessions/{session_id}/question:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Question'
      summary: Read the open question
      description: It stays the same until it is answered. A session that has ended
        has none.
      tags:
      - questions
      operationId: get_question
    parameters:
    - in: path
      name: session_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/sessions/{session_id}/answers:
    post:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
      summary: Answer the open question
      description: 'The reply holds the new interval and the next question. The same
        answer again succeeds and

        changes nothing, so the call is safe to repeat. A different or stale one gets
        409.'
      tags:
      - questions
      operationId: answer_question
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewAnswer'
    parameters:
    - in: path
      name: session_id
      required: true
      schema:
        type: string
        minLength: 1
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Answers'
      summary: Read the answers so far
      tags:
      - questions
      operationId: list_answers
  /v1/sessions/{session_id}/answers/{question_id}:
    delete:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
      summary: Undo the latest answer
      description: 'Its question opens again, under a new id, even if the session
        had ended. The call is safe to

        repeat: it never takes back another answer than the one that it names.'
      tags:
      - questions
      operationId: undo_answer
    parameters:
    - in: path
      name: session_id
      required: true
      schema:
        type: string
        minLength: 1
    - in: path
      name: question_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/sessions/{session_id}/corrections:
    post:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
      summary: Correct a rate of the result, or take a correction back
      description: 'A correction is weighed as strong evidence, and the session stays
        ended. The latest for each

        `kind` and `label` stands, so the call is safe to repeat. It gets 409 while
        a question is open,

        and with the paper''s utility. A figure that the costs cannot follow gets
        422.'
      tags:
      - questions
      operationId: correct_rate
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Correction'
            examples:
              a class's miss:
                value:
                  label: poisonous
                  estimate: 15
    parameters:
    - in: path
      name: session_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/datasets/{dataset_id}/rule:
    post:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rule'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
      summary: Tailor a rule to known costs
      description: 'The data set must have probabilities. Nothing is stored. The same
        body, sent to `…/ranking`,

        sets the rule against the uploaded models.'
      tags:
      - rules
      operationId: tailor_rule
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/KnownCosts'
            examples:
              A costly class, and referrals:
                value:
                  costs:
                    miss:
                      saab: 5
                    sizes:
                    - size: 0
                      handling: 0.5
                      harm: 0
                    - size: 2
                      handling: 0.3
                      harm: 0.25
    parameters:
    - in: path
      name: dataset_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/sessions/{session_id}/rule:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rule'
      summary: Get the rule for a session's costs
      description: It follows the answers so far, and is given even if an uploaded
        model is recommended.
      tags:
      - rules
      operationId: get_session_rule
    parameters:
    - in: path
      name: session_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/predictions:
    post:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BestSets'
      summary: Turn class probabilities into the best sets
      description: 'Each set has the lowest expected cost, and on a tie is the smaller.
        A `rule` recalibrates the

        classifier''s probabilities first, and holds its floors on coverage. `costs`
        and `theta` trust

        the probabilities as they are, and carry no coverage guarantee.'
      tags:
      - predictions
      operationId: predict_sets
      requestBody:
        required: true
        content:
          application/json:
            schema:
              title: ClassProbabilities
              type: object
              description: Give one of `rule`, `costs` and `theta`. With `rule`, `classes`
                defaults to the rule's, and `logits` may stand in place of `probabilities`.
              additionalProperties: false
              properties:
                theta:
                  type: number
                  minimum: 1.0
                  maximum: 3.0
                costs:
                  $ref: '#/components/schemas/Costs'
                rule:
                  $ref: '#/components/schemas/Rule'
                max_set_size:
                  type: integer
                  minimum: 1
                  description: Not with `rule`.
                allow_empty:
                  type: boolean
                  description: Not with `rule`.
                classes:
                  type: array
                  items:
                    type:
                    - string
                    - number
                    - boolean
                probabilities:
                  description: A row for each instance, with a column for each class.
                  type: array
                  items:
                    type: array
                    items:
                      type: number
                logits:
                  description: A row for each instance, with a column for each class.
                  type: array
                  items:
                    type: array
                    items:
                      type: number
            example:
              theta: 1.9
              classes:
              - opel
              - saab
              probabilities:
              - - 0.6
                - 0.4
              - - 0.1
                - 0.9
  /v1/scores:
    post:
      parameters:
      - in: query
        name: label
        description: The column of true classes.
        schema:
          type: string
        required: false
      - in: query
        name: id
        description: 'The column of ids. Empty: number the rows.'
        schema:
          type: string
        required: false
      - in: query
        name: models
        description: The columns of predictions; `*` stands for any text. Separate
          them with commas, or repeat the parameter.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: probabilities
        description: 'The columns of class probabilities, as in `proba_*`. Empty:
          none. Separate them with commas, or repeat the parameter.'
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: logits
        description: The columns of logits, to be turned into probabilities by softmax.
          Separate them with commas, or repeat the parameter.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: display
        description: Columns to show to respondents, whatever they look like. Separate
          them with commas, or repeat the parameter.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: ignore
        description: Columns to leave out. Separate them with commas, or repeat the
          parameter.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: classes
        description: Every class, in the order of the values in masks and lists of
          probabilities. Separate them with commas, or repeat the parameter.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: levels
        description: The confidence levels of masks, in the order of their last axis.
        schema:
          type: array
          items:
            type: number
            minimum: 0.0
            maximum: 1.0
        required: false
        explode: false
        style: form
      - in: query
        name: separator
        description: 'Of CSV: one character, or `tab`.'
        schema:
          type: string
        required: false
      - in: query
        name: encoding
        description: Of text that is not UTF-8, as in `cp1252`.
        schema:
          type: string
        required: false
      - in: query
        name: sheet
        description: The name of the workbook's sheet to read.
        schema:
          type: string
        required: false
      - in: query
        name: theta
        description: Give this or `costs`.
        schema:
          type: number
          minimum: 1.0
          maximum: 3.0
        required: false
      - in: query
        name: costs
        description: As JSON. It may also be a field of the form that holds the file.
        schema:
          type: string
          example: '{"miss": {"saab": 5}, "sizes": [{"size": 0, "handling": 0.5, "harm":
            0}, {"size": 2, "handling": 0.3, "harm": 0.25}]}'
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Scores'
      summary: Score predictions by costs, or at a θ
      description: The body is any file that could be uploaded as a data set.
      tags:
      - predictions
      operationId: score_predictions
      requestBody:
        description: A row for each instance, with its label and each model's class
          or set of classes, or class probabilities. JSON may be an array of rows,
          rows under `instances`, a data frame by column, or arrays under `labels`,
          `predictions`, `masks` and `probabilities`. It may be gzipped, and takes
          at most 1,024 MB as sent.
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: true
            example:
              classes:
              - opel
              - saab
              labels:
              - saab
              - opel
              predictions:
                precise:
                - opel
                - opel
              masks:
                hedging:
                - - true
                  - true
                - - true
                  - true
          application/x-ndjson:
            schema:
              type: string
              format: binary
            example: '{"label": "saab", "predictions": {"precise": ["opel"], "hedging":
              ["opel", "saab"]}}

              {"label": "opel", "predictions": {"precise": ["opel"], "hedging": ["opel",
              "saab"]}}

              '
          text/csv:
            schema:
              type: string
              format: binary
            example: 'label,precise,hedging

              saab,opel,opel|saab

              opel,opel,opel|saab

              '
          text/tab-separated-values:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
          application/x-npz:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
  /v1/export/sessions:
    get:
      parameters:
      - in: query
        name: format
        description: 'Default: as the `Accept` header prefers, or else `json`.'
        schema:
          type:
          - string
          - 'null'
          default: null
          enum:
          - json
          - csv
          - null
        required: false
      - in: query
        name: dataset_id
        description: Only this data set's.
        schema:
          type:
          - string
          - 'null'
          default: null
        required: false
      - in: query
        name: study_id
        description: Only this study's.
        schema:
          type:
          - string
          - 'null'
          default: null
        required: false
      - in: query
        name: session_id
        description: Only this session's.
        schema:
          type:
          - string
          - 'null'
          default: null
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SessionExport'
            text/csv:
              schema:
                type: string
      summary: Export sessions, a row for each
      tags:
      - export
      operationId: export_sessions
  /v1/export/answers:
    get:
      parameters:
      - in: query
        name: format
        description: 'Default: as the `Accept` header prefers, or else `json`.'
        schema:
          type:
          - string
          - 'null'
          default: null
          enum:
          - json
          - csv
          - null
        required: false
      - in: query
        name: dataset_id
        description: Only this data set's.
        schema:
          type:
          - string
          - 'null'
          default: null
        required: false
      - in: query
        name: study_id
        description: Only this study's.
        schema:
          type:
          - string
          - 'null'
          default: null
        required: false
      - in: query
        name: session_id
        description: Only this session's.
        schema:
          type:
          - string
          - 'null'
          default: null
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AnswerExport'
            text/csv:
              schema:
                type: string
      summary: Export answers, a row for each
      tags:
      - export
      operationId: export_answers
  /respond/{session_id}:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            text/html:
              schema:
                type: string
              example: <!doctype html>…
      summary: Open the respondent's page
      description: 'It is the same for every session, and holds no data. In the browser
        it reads the token from

        the fragment of `respondent_url`, and calls this API with it. It is in the
        language of

        `?language=`, or else of the browser, until it finds that the session has
        one of its own.'
      tags:
      - pages
      operationId: get_respondent_page
      security: []
    parameters:
    - in: path
      name: session_id
      required: true
      schema:
        type: string
        minLength: 1
  /join/{study_id}:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            text/html:
              schema:
                type: string
              example: <!doctype html>…
      summary: Open a study's invitation
      description: 'It asks for a name, and goes on to that person''s own session.
        Like the respondent''s page it

        holds no data, and reads its token from the fragment of `invite_url`.'
      tags:
      - pages
      operationId: get_invitation_page
      security: []
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/sessions/{session_id}/question.html:
    get:
      parameters:
      - in: query
        name: opening
        description: False leaves out the instructions, for when you show them yourself.
        schema:
          type: boolean
          default: true
        required: false
      - in: query
        name: style
        description: False leaves out `<style>`. Link `/respond/assets/question.css`
          then.
        schema:
          type: boolean
          default: true
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            text/html:
              schema:
                type: string
              example: <div class="hm-question" data-question-id="q1-5f0c2a9e71">…
      summary: Read the open question as an HTML fragment
      description: It has no script and no buttons, and names no model. `data-question-id`
        is the id to answer.
      tags:
      - pages
      operationId: get_question_html
    parameters:
    - in: path
      name: session_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/sessions/{session_id}/question.txt:
    get:
      parameters:
      - in: query
        name: opening
        description: False leaves out the instructions, for when you show them yourself.
        schema:
          type: boolean
          default: true
        required: false
      - in: query
        name: fold
        description: False lists every case, not one of each sort.
        schema:
          type: boolean
          default: true
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            text/plain:
              schema:
                type: string
              example: Here are two ways of answering…
      summary: Read the open question as plain text
      description: It names no model. The `Question-Id` header is the id to answer.
      tags:
      - pages
      operationId: get_question_text
    parameters:
    - in: path
      name: session_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/sessions/{session_id}/report:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            text/html:
              schema:
                type: string
              example: <!doctype html>…
      summary: Report on a session
      description: 'The model to deploy with its evidence, the person''s costs, and
        each answer. It holds no token

        and no instance, and names no other respondent.'
      tags:
      - reports
      operationId: get_session_report
    parameters:
    - in: path
      name: session_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/datasets/{dataset_id}/report:
    get:
      parameters:
      - in: query
        name: models
        description: Compare only these.
        schema:
          type: array
          minItems: 1
          items:
            type: string
        required: false
        explode: false
        style: form
      - in: query
        name: min_coverage
        description: Rule out models whose coverage is lower.
        schema:
          type: number
          minimum: 0.0
          maximum: 1.0
        required: false
      - in: query
        name: min_class_coverage
        description: Rule out models whose coverage of one of these classes is lower.
          As JSON.
        schema:
          type: string
          example: '{"saab": 0.9}'
        required: false
      - in: query
        name: prevalence
        description: Each class's share of the cases in production. As JSON.
        schema:
          type: string
          example: '{"bus": 0.1, "opel": 0.4, "saab": 0.4, "van": 0.1}'
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            text/html:
              schema:
                type: string
              example: <!doctype html>…
      summary: Report on a data set
      description: The model that serves all its respondents best, and their intervals
        side by side.
      tags:
      - reports
      operationId: get_dataset_report
    parameters:
    - in: path
      name: dataset_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/studies/{study_id}/report:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            text/html:
              schema:
                type: string
              example: <!doctype html>…
      summary: Report on a study
      description: What the panel should deploy, the evidence, and who counts. It
        holds no token and no instance.
      tags:
      - reports
      operationId: get_study_report
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/studies/{study_id}/decisions/{decision_id}/report:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            text/html:
              schema:
                type: string
              example: <!doctype html>…
      summary: Report on an adopted decision
      description: It is made from the decision's record alone, so it reads the same
        whatever has happened since.
      tags:
      - reports
      operationId: get_decision_report
    parameters:
    - in: path
      name: study_id
      required: true
      schema:
        type: string
        minLength: 1
    - in: path
      name: decision_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/sessions/{session_id}/integrations/{tool}:
    post:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Project'
      summary: Open a project for the session
      description: 'The call is safe to repeat: it gives the same project, brought
        up to date, or a new one if

        that was deleted. It gets 409 unless the operator has set the tool''s address
        and token.'
      tags:
      - label-studio
      operationId: open_project
    parameters:
    - in: path
      name: session_id
      required: true
      schema:
        type: string
        minLength: 1
    - in: path
      name: tool
      required: true
      schema:
        type: string
        enum:
        - label-studio
    delete:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
        '204':
          description: No Content
      summary: Delete the session's project
      description: Its answers are read one last time, and stay in the session.
      tags:
      - label-studio
      operationId: delete_project
  /integrations/{tool}/{session_id}/webhook:
    post:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
        '204':
          description: No Content
      summary: Have a project read again
      description: The tool calls this. The body is ignored. The next task exists
        by the time of the reply.
      tags:
      - label-studio
      operationId: receive_webhook
      security: []
      parameters:
      - in: header
        name: X-Hedgemeter-Secret
        required: true
        description: Given to the tool when the project is opened.
        schema:
          type: string
    parameters:
    - in: path
      name: tool
      required: true
      schema:
        type: string
        enum:
        - label-studio
    - in: path
      name: session_id
      required: true
      schema:
        type: string
        minLength: 1
  /integrations/{tool}/{session_id}/images/{example}/{signature}:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '200':
          description: OK
          content:
            image/*: {}
      summary: Read an image that a task shows
      description: Tools strip `data:` images, so tasks point here instead. A signature
        opens one image.
      tags:
      - label-studio
      operationId: get_task_image
      security: []
    parameters:
    - in: path
      name: tool
      required: true
      schema:
        type: string
        enum:
        - label-studio
    - in: path
      name: session_id
      required: true
      schema:
        type: string
        minLength: 1
    - in: path
      name: example
      required: true
      schema:
        type: integer
        minimum: 0
    - in: path
      name: signature
      required: true
      schema:
        type: string
        minLength: 1
  /healthz:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
      summary: Check that the process is alive
      tags:
      - operations
      operationId: check_health
      security: []
  /readyz:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
      summary: Check that the store would take an answer
      description: It also fails once the replica has been told to stop.
      tags:
      - operations
      operationId: check_readiness
      security: []
  /metrics:
    get:
      responses:
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '200':
          description: Prometheus' text format
          content:
            text/plain:
              schema:
                type: string
              example: hedgemeter_request_duration_seconds_count{method="GET",route="/readyz",status="200"}
                7.0
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
      summary: Read this replica's metrics
      description: They cover all of its workers.
      tags:
      - operations
      operationId: get_metrics
tags:
- name: datasets
  description: Test sets, with the predictions of the models to compare.
- name: uploads
  description: How a file would be read. This stores nothing.
- name: studies
  description: A data set, the people who answer on it, and their decision.
- name: members
  description: A study's people, and the one link by which they join.
- name: advice
  description: A study's decision and its evidence. A results link opens these.
- name: sessions
  description: One person's elicitation.
- name: questions
  description: The respondent's loop. The session's token opens these calls.
- name: rules
  description: The rule that gives each case its cheapest set, as a file.
- name: predictions
  description: Using a rule, costs or θ once they are known. These calls store nothing.
- name: export
  description: Flat tables, for analysis elsewhere.
- name: pages
  description: What people see.
- name: reports
  description: Results to read and send on.
- name: label-studio
  description: Answering a session in Label Studio.
- name: operations
  description: Probes and metrics.
openapi: 3.1.0
components:
  schemas:
    Problem:
      title: Problem
      description: Why a request failed, as in RFC 9457.
      type: object
      properties:
        type:
          description: The status says it all.
          examples:
          - about:blank
          type: string
        title:
          description: The status in words.
          examples:
          - Unprocessable Entity
          type: string
        status:
          description: As in the status line.
          examples:
          - 422
          type: integer
        detail:
          description: The cause and the fix.
          examples:
          - 'tolerance: Must be greater than 0.'
          type: string
        field:
          description: The field, column or parameter at fault.
          anyOf:
          - type: string
          - type: 'null'
          default: null
        row:
          description: The instance at fault, counted from 1.
          anyOf:
          - type: integer
          - type: 'null'
          default: null
      required:
      - type
      - title
      - status
      - detail
    Dataset:
      title: Dataset
      description: A test set with several models' predictions.
      type: object
      properties:
        id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        name:
          anyOf:
          - type: string
          - type: 'null'
        created_at:
          type: string
          format: date-time
        size:
          description: The number of rows.
          examples:
          - 254
          type: integer
        classes:
          description: The names.
          examples:
          - - bus
            - opel
            - saab
            - van
          type: array
          items:
            type: string
        models:
          description: The uploaded models or, if there are none, the derived ones.
          type: object
          additionalProperties:
            $ref: '#/components/schemas/ModelStatistics'
        derived_models:
          description: Made from probabilities, and not candidates.
          type: object
          additionalProperties:
            $ref: '#/components/schemas/ModelStatistics'
        resolution:
          description: The narrowest interval of θ that the paper's questions are
            sure to reach.
          examples:
          - 0.02
          type: number
        ranking:
          description: Which candidate is best where, from θ = 1 to 3.
          type: array
          items:
            $ref: '#/components/schemas/BestRange'
        warnings:
          description: What is probably a mistake, or limits sessions.
          type: array
          items:
            $ref: '#/components/schemas/Notice'
        columns:
          description: How each column was read.
          examples:
          - y_true: label
          type: object
          additionalProperties:
            type: string
        has_probabilities:
          description: Whether a rule can be tailored, which is then the candidate
            `tailored`.
          type: boolean
          default: false
        studies:
          description: Those that use it, newest first. Only `/datasets` lists them.
          type: array
          items:
            $ref: '#/components/schemas/NamedStudy'
          default: []
      required:
      - id
      - name
      - created_at
      - size
      - classes
      - models
      - derived_models
      - resolution
      - ranking
      - warnings
      - columns
    ModelStatistics:
      title: ModelStatistics
      description: A model's figures, over every row.
      type: object
      properties:
        coverage:
          description: The share of sets that hold the true class.
          examples:
          - 0.95
          type: number
        mean_set_size:
          description: The mean number of classes in a set.
          examples:
          - 1.42
          type: number
        empty_sets:
          description: How many sets are empty.
          examples:
          - 0
          type: integer
        u65:
          description: Mean utility at θ = 1.6.
          examples:
          - 0.81
          type: number
        u80:
          description: Mean utility at θ = 2.2.
          examples:
          - 0.87
          type: number
        derived:
          description: Whether it was made from the class probabilities.
          type: boolean
      required:
      - coverage
      - mean_set_size
      - empty_sets
      - u65
      - u80
      - derived
    BestRange:
      title: BestRange
      description: A range of θ over which one model has the highest mean utility.
      type: object
      properties:
        model:
          description: Its name.
          examples:
          - lac_90
          type: string
        beta:
          type: number
        gamma:
          type: number
      required:
      - model
      - beta
      - gamma
    Notice:
      title: Notice
      description: A warning, about one model or all.
      type: object
      properties:
        code:
          type: string
        message:
          type: string
        model:
          anyOf:
          - type: string
          - type: 'null'
          default: null
      required:
      - code
      - message
    NamedStudy:
      title: NamedStudy
      description: A study that uses a data set.
      type: object
      properties:
        id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        name:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - id
      - name
    DatasetPage:
      title: DatasetPage
      description: Data sets, oldest first.
      type: object
      properties:
        datasets:
          type: array
          items:
            $ref: '#/components/schemas/Dataset'
        next:
          description: Pass it as `after` for the next page. Null on the last.
          anyOf:
          - type: string
          - type: 'null'
      required:
      - datasets
      - next
    Ranking:
      title: Ranking
      description: Which model is best where in an interval, and which one to deploy.
      type: object
      properties:
        interval:
          $ref: '#/components/schemas/Interval'
        ranking:
          type: array
          items:
            $ref: '#/components/schemas/BestRange'
        recommendation:
          $ref: '#/components/schemas/Recommendation'
      required:
      - interval
      - ranking
      - recommendation
    Interval:
      title: Interval
      description: The values of θ from β to γ.
      type: object
      properties:
        beta:
          examples:
          - 1.75
          type: number
        gamma:
          examples:
          - 2.0
          type: number
      required:
      - beta
      - gamma
    Recommendation:
      title: Recommendation
      description: 'The model to deploy: for a session, a group, a study, an interval
        of θ or known costs.'
      type: object
      properties:
        model:
          description: An uploaded model, or `tailored` for the rule.
          examples:
          - lac_95
          type: string
        settled:
          description: Whether the choice is firm. If not, `doubts` say why.
          type: boolean
        excess:
          description: How much more it is expected to cost than the best candidate,
            as a share. For a panel, how much more than each member's own model, on
            average.
          examples:
          - 0.01
          type: number
        max_regret:
          description: 'The most utility per instance that it loses to another candidate:
            for any θ in the interval, with 95% of the costs that fit the answers,
            or for any member.'
          examples:
          - 0.002
          type: number
        cost:
          description: The mean cost of a case, where an ordinary miss is 1.
          examples:
          - 0.19
          type: number
        utility:
          description: 1 less the cost.
          examples:
          - 0.81
          type: number
        too_close_to_call:
          description: Whether sampling noise could explain some lead.
          type: boolean
        rivals:
          description: The other candidates, the runner-up first.
          type: array
          items:
            $ref: '#/components/schemas/Rival'
        best_derived:
          description: The best derived model, if there are any and no rule takes
            their place.
          anyOf:
          - $ref: '#/components/schemas/Score'
          - type: 'null'
        per_thousand:
          $ref: '#/components/schemas/PerThousand'
        worst_class:
          description: The class that it serves worst. Null if it misses nothing,
            or in stored format 1.
          anyOf:
          - $ref: '#/components/schemas/ClassMisses'
          - type: 'null'
        differences:
          description: Up to three classes on which its misses differ most from the
            runner-up's.
          type: array
          items:
            $ref: '#/components/schemas/ClassMisses'
        doubts:
          description: Why it is not settled.
          type: array
          items:
            $ref: '#/components/schemas/Doubt'
          default: []
        compromise:
          description: Whether every member of the panel would be better served by
            another choice.
          type: boolean
          default: false
        candidates:
          description: Every candidate in 1,000 cases, also those ruled out.
          type: array
          items:
            $ref: '#/components/schemas/PlainCounts'
          default: []
        ruled_out:
          type: array
          items:
            $ref: '#/components/schemas/RuledOut'
          default: []
        floor_costs:
          type: array
          items:
            $ref: '#/components/schemas/FloorCost'
          default: []
        tailored:
          description: Null unless the tailored rule is among the candidates.
          anyOf:
          - $ref: '#/components/schemas/RuleEvidence'
          - type: 'null'
          default: null
      required:
      - model
      - settled
      - excess
      - max_regret
      - cost
      - utility
      - too_close_to_call
      - rivals
      - best_derived
      - per_thousand
      - worst_class
      - differences
    Rival:
      title: Rival
      description: How the recommended model compares with another, at the estimated
        costs or the middle θ.
      type: object
      properties:
        model:
          type: string
        lead:
          description: How much less the recommended one costs per instance on these
            rows. It is negative if the other looks cheaper, but only by what luck
            could explain.
          examples:
          - 0.02
          type: number
        standard_error:
          description: The sampling error of the lead.
          examples:
          - 0.006
          type: number
        too_close_to_call:
          description: Whether the lead is at most 1.96 standard errors.
          type: boolean
        excess:
          description: How much more it is expected to cost than the best candidate,
            as a share. For a panel, how much more than each member's own model, on
            average.
          examples:
          - 0.01
          type: number
      required:
      - model
      - lead
      - standard_error
      - too_close_to_call
      - excess
    Score:
      title: Score
      description: A model's mean utility.
      type: object
      properties:
        model:
          type: string
        utility:
          type: number
      required:
      - model
      - utility
    PerThousand:
      title: PerThousand
      description: The recommended model beside the next best.
      type: object
      properties:
        winner:
          $ref: '#/components/schemas/PlainCounts'
        runner_up:
          description: Null if there is no other candidate.
          anyOf:
          - $ref: '#/components/schemas/PlainCounts'
          - type: 'null'
      required:
      - winner
      - runner_up
    PlainCounts:
      title: PlainCounts
      description: What a model does in 1,000 cases.
      type: object
      properties:
        model:
          type: string
        missed:
          description: Sets without the true class, empty ones included.
          examples:
          - 51.2
          type: number
        hedged:
          description: Sets of several classes. Null in stored format 1.
          examples:
          - 385.8
          anyOf:
          - type: number
          - type: 'null'
        empty:
          description: Sets of no class.
          examples:
          - 0
          type: number
        mean_set_size:
          description: The mean number of classes in a set.
          examples:
          - 1.42
          type: number
      required:
      - model
      - missed
      - hedged
      - empty
      - mean_set_size
    ClassMisses:
      title: ClassMisses
      description: How many of a class's instances in the test set the recommended
        model misses.
      type: object
      properties:
        label:
          description: The class.
          examples:
          - saab
          type: string
        count:
          description: How many instances the class has.
          examples:
          - 65
          type: integer
        missed:
          type: integer
        coverage:
          type: number
        runner_up_missed:
          anyOf:
          - type: integer
          - type: 'null'
      required:
      - label
      - count
      - missed
      - coverage
      - runner_up_missed
    Doubt:
      title: Doubt
      description: A reason why a recommendation is not settled.
      type: object
      properties:
        code:
          description: More answers can remove `unsure_costs` and `few_finished`,
            but not the others.
          enum:
          - few_finished
          - few_rows
          - no_answers
          - one_candidate
          - unsure_costs
        message:
          description: The reason and its remedy, in plain words.
          type: string
      required:
      - code
      - message
    RuledOut:
      title: RuledOut
      description: A candidate that breaks a floor or a limit.
      type: object
      properties:
        model:
          type: string
        option:
          enum:
          - allow_empty
          - max_set_size
          - min_class_coverage
          - min_coverage
        label:
          description: The class, if the floor is for one.
          anyOf:
          - type: string
          - type: 'null'
        message:
          description: In plain words.
          examples:
          - lac_90 covers 84.6% of 'saab', and the floor is 90%.
          type: string
      required:
      - model
      - option
      - label
      - message
    FloorCost:
      title: FloorCost
      description: What one floor on coverage costs.
      type: object
      properties:
        label:
          description: The class, or null for `min_coverage`.
          anyOf:
          - type: string
          - type: 'null'
        floor:
          type: number
        excess:
          description: How much more the choice costs with it than without, as a share.
          examples:
          - 0.04
          type: number
      required:
      - label
      - floor
      - excess
    RuleEvidence:
      title: RuleEvidence
      description: How the tailored rule does on rows that did not calibrate it.
      type: object
      properties:
        per_thousand:
          $ref: '#/components/schemas/PlainCounts'
        over_best_model:
          description: Over the best uploaded model. Null if none competes.
          anyOf:
          - $ref: '#/components/schemas/Gain'
          - type: 'null'
        over_usual_95:
          description: Over plain conformal sets with 95% coverage, from the same
            probabilities.
          $ref: '#/components/schemas/Gain'
        in_words:
          description: The rule as sentences, for two or three classes.
          type: array
          items:
            type: string
      required:
      - per_thousand
      - over_best_model
      - over_usual_95
      - in_words
    Gain:
      title: Gain
      description: What the tailored rule gains over another predictor. A loss is
        negative.
      type: object
      properties:
        other:
          description: What that predictor does in 1,000 cases.
          $ref: '#/components/schemas/PlainCounts'
        fewer_missed:
          description: How many fewer of 1,000 cases the rule misses.
          examples:
          - 12.5
          type: number
        fewer_hedged:
          description: How many fewer of 1,000 cases get a list.
          examples:
          - -40
          type: number
        saving:
          description: The share of the other's cost that the rule saves.
          examples:
          - 0.2
          type: number
        differences:
          description: Up to three classes on which the two differ most in misses.
          type: array
          items:
            $ref: '#/components/schemas/ClassMisses'
      required:
      - other
      - fewer_missed
      - fewer_hedged
      - saving
      - differences
    KnownCosts:
      title: KnownCosts
      description: Costs to decide by, with the options that bear on a decision.
      type: object
      properties:
        costs:
          $ref: '#/components/schemas/Costs'
        models:
          description: Ask about and choose among only these.
          anyOf:
          - type: array
            items:
              type: string
            minItems: 1
          - type: 'null'
        min_coverage:
          description: Never recommend a model whose coverage is lower.
          type: number
          minimum: 0
          maximum: 1
        min_class_coverage:
          description: Never recommend a model whose coverage of one of these classes
            is lower.
          examples:
          - saab: 0.9
          anyOf:
          - type: object
            additionalProperties:
              type: number
              minimum: 0
              maximum: 1
          - type: 'null'
        order:
          description: Every class, from mild to grave.
          examples:
          - - low
            - mid
            - high
          anyOf:
          - type: array
            items:
              type: string
            minItems: 2
          - type: 'null'
        groups:
          description: The classes of each group. A class that is in none is a group
            by itself.
          examples:
          - cars:
            - opel
            - saab
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type: string
          - type: 'null'
        prevalence:
          description: Each class's share of the cases in production, if the test
            set's shares differ. They sum to 1. Scores, questions, floors and counts
            are weighted by them.
          examples:
          - bus: 0.1
            opel: 0.4
            saab: 0.4
            van: 0.1
          anyOf:
          - type: object
            additionalProperties:
              type: number
              minimum: 0
              maximum: 1
          - type: 'null'
        max_set_size:
          description: The longest list that the rule, or any recommended model, may
            give.
          anyOf:
          - type: integer
            minimum: 1
            maximum: 1000000
          - type: 'null'
        allow_empty:
          description: Whether the rule, or a recommended model, may give no answer.
          type: boolean
      required:
      - costs
    Costs:
      title: Costs
      description: 'What predictions cost a person, where an ordinary miss costs 1.


        A session''s estimate adds the other fields. A request ignores them, so it
        can be sent as it is.'
      type: object
      properties:
        miss:
          description: 'What a single wrong answer costs, by true class. Default:
            1.'
          type: object
          additionalProperties:
            type: number
            minimum: 0
            maximum: 1000000000.0
        sizes:
          description: From size 1, which has handling 0 and harm 1, values are linear
            between these, and level past the last. An unlisted size 0 has handling
            0 and harm 1.
          type: array
          items:
            $ref: '#/components/schemas/SizeCost'
        confusion:
          description: 'A cost matrix: by true class, and then by named class.'
          examples:
          - saab:
              opel: 0.2
          anyOf:
          - type: object
            additionalProperties:
              type: object
              additionalProperties:
                type: number
                minimum: 0
                maximum: 1000000000.0
          - type: 'null'
          default: null
        alarm:
          description: 'What it costs to name a class without cause. Default: 0.'
          examples:
          - bus: 0.5
          anyOf:
          - type: object
            additionalProperties:
              type: number
              minimum: 0
              maximum: 1000000000.0
          - type: 'null'
          default: null
        groups:
          description: The classes of each group. A class that is in none is a group
            by itself.
          examples:
          - cars:
            - opel
            - saab
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type: string
          - type: 'null'
          default: null
        within_group:
          description: The share of a miss that is left if a class of the true group
            is named.
          examples:
          - 0.3
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: 'null'
          default: null
        further_group:
          description: The handling that each group after the first adds to a list.
          examples:
          - 0.2
          anyOf:
          - type: number
            minimum: 0
            maximum: 1000000000.0
          - type: 'null'
          default: null
        order:
          description: Every class, from mild to grave.
          examples:
          - - low
            - mid
            - high
          anyOf:
          - type: array
            items:
              type: string
            minItems: 2
          - type: 'null'
          default: null
        act_on_gravest:
          description: Whether the gravest class listed is acted on. A set then costs
            confusion(y, that class) even if it holds y, and an empty set counts as
            the gravest class.
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
        low:
          description: A low end for each miss and size, at about the 5th percentile.
          $ref: '#/components/schemas/CostParts'
        high:
          description: A high end for each, at about the 95th percentile.
          $ref: '#/components/schemas/CostParts'
        untouched:
          $ref: '#/components/schemas/Untouched'
        theta_clipped:
          description: Whether a pair costs so much that θ would be under 1.
          type: boolean
      required: []
    SizeCost:
      title: SizeCost
      description: What a set of some size costs. A part that is left out follows
        from the other sizes.
      type: object
      properties:
        size:
          type: integer
          minimum: 0
          maximum: 1000000
        handling:
          description: The work of dealing with it, right or wrong.
          anyOf:
          - type: number
            minimum: 0
            maximum: 1000000000.0
          - type: 'null'
          default: null
        harm:
          description: The share of a miss that a wrong one still does.
          anyOf:
          - type: number
            minimum: 0
            maximum: 1000000000.0
          - type: 'null'
          default: null
      required:
      - size
    CostParts:
      title: CostParts
      description: 'A set of k classes costs handling(k), plus the alarm of each wrong
        class in it.


        If it leaves out the true class y, it also costs harm(k) × the least confusion(y,
        c) of its

        classes c. A confusion that is not given is miss(y), which an empty set also
        uses.'
      type: object
      properties:
        miss:
          description: 'What a single wrong answer costs, by true class. Default:
            1.'
          type: object
          additionalProperties:
            type: number
            minimum: 0
            maximum: 1000000000.0
        sizes:
          description: From size 1, which has handling 0 and harm 1, values are linear
            between these, and level past the last. An unlisted size 0 has handling
            0 and harm 1.
          type: array
          items:
            $ref: '#/components/schemas/SizeCost'
        confusion:
          description: 'A cost matrix: by true class, and then by named class.'
          examples:
          - saab:
              opel: 0.2
          anyOf:
          - type: object
            additionalProperties:
              type: object
              additionalProperties:
                type: number
                minimum: 0
                maximum: 1000000000.0
          - type: 'null'
          default: null
        alarm:
          description: 'What it costs to name a class without cause. Default: 0.'
          examples:
          - bus: 0.5
          anyOf:
          - type: object
            additionalProperties:
              type: number
              minimum: 0
              maximum: 1000000000.0
          - type: 'null'
          default: null
        groups:
          description: The classes of each group. A class that is in none is a group
            by itself.
          examples:
          - cars:
            - opel
            - saab
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type: string
          - type: 'null'
          default: null
        within_group:
          description: The share of a miss that is left if a class of the true group
            is named.
          examples:
          - 0.3
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: 'null'
          default: null
        further_group:
          description: The handling that each group after the first adds to a list.
          examples:
          - 0.2
          anyOf:
          - type: number
            minimum: 0
            maximum: 1000000000.0
          - type: 'null'
          default: null
        order:
          description: Every class, from mild to grave.
          examples:
          - - low
            - mid
            - high
          anyOf:
          - type: array
            items:
              type: string
            minItems: 2
          - type: 'null'
          default: null
        act_on_gravest:
          description: Whether the gravest class listed is acted on. A set then costs
            confusion(y, that class) even if it holds y, and an empty set counts as
            the gravest class.
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
      required: []
    Untouched:
      title: Untouched
      description: The parts that no answer was about, and whose figures are therefore
        only the prior's.
      type: object
      properties:
        miss:
          description: Classes.
          type: array
          items:
            type: string
          default: []
        handling:
          description: Sizes.
          type: array
          items:
            type: integer
          default: []
        harm:
          description: Sizes.
          type: array
          items:
            type: integer
          default: []
      required: []
    CostRanking:
      title: CostRanking
      description: The candidates by what they cost, and the one to deploy.
      type: object
      properties:
        models:
          description: The cheapest first.
          type: object
          additionalProperties:
            $ref: '#/components/schemas/ModelCost'
        ruled_out:
          description: The candidates that break a floor or a limit.
          type: array
          items:
            type: string
        recommendation:
          $ref: '#/components/schemas/Recommendation'
        theta:
          description: The paper's θ. For costs, it follows from what a right pair
            costs.
          examples:
          - 1.9
          type: number
        theta_clipped:
          description: Whether a pair costs so much that θ would be under 1.
          type: boolean
      required:
      - models
      - ruled_out
      - recommendation
      - theta
      - theta_clipped
    ModelCost:
      title: ModelCost
      description: A model's figures, with what it costs.
      type: object
      properties:
        coverage:
          description: The share of sets that hold the true class.
          examples:
          - 0.95
          type: number
        mean_set_size:
          description: The mean number of classes in a set.
          examples:
          - 1.42
          type: number
        empty_sets:
          description: How many sets are empty.
          examples:
          - 0
          type: integer
        u65:
          description: Mean utility at θ = 1.6.
          examples:
          - 0.81
          type: number
        u80:
          description: Mean utility at θ = 2.2.
          examples:
          - 0.87
          type: number
        derived:
          description: Whether it was made from the class probabilities.
          type: boolean
        utility:
          description: 1 less the cost.
          examples:
          - 0.81
          type: number
        cost:
          description: The mean cost of a case, where an ordinary miss is 1.
          examples:
          - 0.19
          type: number
        excess:
          description: How much more it is expected to cost than the best candidate,
            as a share. For a panel, how much more than each member's own model, on
            average.
          examples:
          - 0.01
          type: number
      required:
      - coverage
      - mean_set_size
      - empty_sets
      - u65
      - u80
      - derived
      - utility
      - cost
      - excess
    Classes:
      title: Classes
      description: How each candidate serves each class.
      type: object
      properties:
        classes:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/ClassEvidence'
      required:
      - classes
    ClassEvidence:
      title: ClassEvidence
      description: One true class.
      type: object
      properties:
        count:
          description: How many instances the class has.
          examples:
          - 65
          type: integer
        models:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/ClassFigures'
      required:
      - count
      - models
    ClassFigures:
      title: ClassFigures
      description: A model on the instances of one class. Shares are null if there
        are none.
      type: object
      properties:
        missed:
          description: How many sets leave the class out.
          examples:
          - 4
          type: integer
        coverage:
          description: The share of sets that hold it.
          examples:
          - 0.94
          anyOf:
          - type: number
          - type: 'null'
        hedged:
          description: The share of sets with several classes.
          examples:
          - 0.55
          anyOf:
          - type: number
          - type: 'null'
        empty:
          description: The share of sets with none.
          examples:
          - 0
          anyOf:
          - type: number
          - type: 'null'
        mean_set_size:
          anyOf:
          - type: number
          - type: 'null'
      required:
      - missed
      - coverage
      - hedged
      - empty
      - mean_set_size
    Group:
      title: Group
      description: Where people agree, who stands apart, and the model that serves
        them all best.
      type: object
      properties:
        members:
          type: array
          items:
            $ref: '#/components/schemas/Member'
        counted:
          description: How many sessions the rest of this reply is based on.
          type: integer
          default: 0
        span:
          description: From the lowest β to the highest γ.
          anyOf:
          - $ref: '#/components/schemas/Interval'
          - type: 'null'
          default: null
        agreement:
          description: The values of θ that suit everybody.
          anyOf:
          - $ref: '#/components/schemas/Interval'
          - type: 'null'
          default: null
        majority:
          description: Those that suit more than half.
          anyOf:
          - $ref: '#/components/schemas/Interval'
          - type: 'null'
          default: null
        recommendation:
          description: The model with the least excess over the counted members.
          anyOf:
          - $ref: '#/components/schemas/Recommendation'
          - type: 'null'
          default: null
        worst_case:
          anyOf:
          - $ref: '#/components/schemas/WorstCase'
          - type: 'null'
          default: null
        obstacle:
          description: Why there is no recommendation, although some members count.
          anyOf:
          - type: string
          - type: 'null'
          default: null
      required:
      - members
    Member:
      title: Member
      description: One session.
      type: object
      properties:
        session_id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        respondent:
          anyOf:
          - type: string
          - type: 'null'
        status:
          enum:
          - active
          - converged
          - decided
          - exhausted
          - inconsistent
          - out_of_questions
        answered:
          type: integer
        interval:
          $ref: '#/components/schemas/Interval'
        estimate:
          type: number
        model:
          description: The model to deploy for this person alone. Null if the answers
            look random, or until a flexible session ends.
          anyOf:
          - type: string
          - type: 'null'
        counted:
          type: boolean
        not_counted_because:
          description: '`uninformative`: no answer told anything. `untrusted`: the
            answers are too few or too mixed to tell from random clicks. `superseded`:
            the same name, or a follow-up, has a later session. `left_out`: by a study''s
            owner.'
          anyOf:
          - enum:
            - inconsistent
            - left_out
            - superseded
            - unfinished
            - uninformative
            - untrusted
          - type: 'null'
        apart:
          description: Whether their interval does not meet the majority's.
          type: boolean
          default: false
        utility:
          enum:
          - flexible
          - paper
          default: paper
        excess:
          description: How much more the recommendation costs this person than their
            own model does.
          examples:
          - 0.03
          anyOf:
          - type: number
          - type: 'null'
          default: null
        loses:
          description: Whether that is over `max_excess`.
          type: boolean
          default: false
      required:
      - session_id
      - respondent
      - status
      - answered
      - interval
      - estimate
      - model
      - counted
      - not_counted_because
    WorstCase:
      title: WorstCase
      description: The model whose worst regret for any member is least. One member
        can decide it.
      type: object
      properties:
        model:
          type: string
        max_regret:
          type: number
      required:
      - model
      - max_regret
    UploadPreview:
      title: UploadPreview
      description: What an upload would give. With a `refusal`, only `name` and `columns`
        are filled in.
      type: object
      properties:
        name:
          description: What the data set would be called.
          examples:
          - predictions.csv
          anyOf:
          - type: string
          - type: 'null'
        columns:
          description: Empty if the file cannot be read as a table.
          type: array
          items:
            $ref: '#/components/schemas/ColumnPreview'
        refusal:
          anyOf:
          - $ref: '#/components/schemas/Refusal'
          - type: 'null'
          default: null
        size:
          description: The number of rows.
          examples:
          - 254
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        classes:
          type: array
          items:
            type: string
          default: []
        models:
          description: The candidates' names.
          examples:
          - - precise
            - lac_95
          type: array
          items:
            type: string
          default: []
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
          default: []
        plain_warnings:
          description: Those for default sessions, without parameters.
          type: array
          items:
            type: string
          default: []
      required:
      - name
      - columns
    ColumnPreview:
      title: ColumnPreview
      description: How a column would be read.
      type: object
      properties:
        name:
          type: string
        role:
          description: Null where the refusal leaves it open.
          anyOf:
          - enum:
            - display
            - id
            - ignored
            - label
            - logit
            - model
            - probability
          - type: 'null'
        samples:
          description: A few different cells, cut short.
          examples:
          - - opel
            - saab
          type: array
          items:
            type: string
        group:
          description: Set on columns that are read together, and change role together.
          examples:
          - proba_*
          anyOf:
          - type: string
          - type: 'null'
        choices:
          type: array
          items:
            $ref: '#/components/schemas/RoleChoice'
      required:
      - name
      - role
      - samples
      - group
      - choices
    RoleChoice:
      title: RoleChoice
      description: Another role that a column's values would allow.
      type: object
      properties:
        role:
          enum:
          - display
          - id
          - ignored
          - label
          - logit
          - model
          - probability
        query:
          description: The whole query string that gives it this role and keeps the
            earlier choices, for another preview or for the upload.
          examples:
          - ignore=fold&label=species
          type: string
      required:
      - role
      - query
    Refusal:
      title: Refusal
      description: Why the upload would get a 422, in the fields of that problem.
      type: object
      properties:
        detail:
          type: string
        plain:
          description: The detail without its query parameters, to show beside a form.
          type: string
        field:
          anyOf:
          - type: string
          - type: 'null'
        row:
          anyOf:
          - type: integer
          - type: 'null'
      required:
      - detail
      - plain
      - field
      - row
    WebhookEvent:
      title: WebhookEvent
      description: What is posted to a study's `webhook_url`, signed as in Standard
        Webhooks.
      type: object
      properties:
        id:
          description: As in the header `webhook-id`. The same in every attempt.
          type: string
        sequence:
          description: The event's place among the study's, from 1.
          examples:
          - 12
          type: integer
        type:
          enum:
          - recommendation.changed
          - session.ended
          - session.reopened
        timestamp:
          type: string
          format: date-time
        data:
          $ref: '#/components/schemas/EventData'
      required:
      - id
      - sequence
      - type
      - timestamp
      - data
    EventData:
      title: EventData
      description: The study as it stood when the event was noticed, a moment after
        it happened.
      type: object
      properties:
        study_id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        counted:
          type: integer
        model:
          description: The recommendation. Null while nobody counts.
          anyOf:
          - type: string
          - type: 'null'
        previous_model:
          description: The one before the event.
          anyOf:
          - type: string
          - type: 'null'
        session_id:
          description: Null in `recommendation.changed`.
          anyOf:
          - type: string
          - type: 'null'
        respondent:
          description: The session's, or null if it has been deleted.
          anyOf:
          - type: string
          - type: 'null'
        status:
          description: The session's status, if there is a session.
          anyOf:
          - type: string
          - type: 'null'
      required:
      - study_id
      - counted
      - model
      - previous_model
      - session_id
      - respondent
      - status
    NewStudy:
      title: NewStudy
      description: A study to open. Its sessions' `goal` is `choose_model`, unless
        `options` give another.
      type: object
      properties:
        dataset_id:
          type: string
          minLength: 1
        name:
          description: Shown to the people who are invited, too.
          examples:
          - Triage
          anyOf:
          - type: string
            maxLength: 200
          - type: 'null'
          default: null
        instructions:
          description: What each person reads before the first question. It is shown
            as plain text.
          anyOf:
          - type: string
            maxLength: 4000
          - type: 'null'
          default: null
        options:
          $ref: '#/components/schemas/SessionOptions'
        webhook_url:
          description: Where events are posted. The operator must have listed its
            host.
          anyOf:
          - type: string
            maxLength: 2000
          - type: 'null'
          default: null
        invitation_limit:
          description: How many people the invitation admits.
          type: integer
          minimum: 0
          maximum: 10000
          default: 1000
      required:
      - dataset_id
      additionalProperties: false
    SessionOptions:
      title: SessionOptions
      description: How a session is set up. A request may leave any out, and a reply
        has them all.
      type: object
      properties:
        models:
          description: Ask about and choose among only these.
          anyOf:
          - type: array
            items:
              type: string
            minItems: 1
          - type: 'null'
        instructions:
          description: What each person reads before the first question. It is shown
            as plain text.
          anyOf:
          - type: string
            maxLength: 4000
          - type: 'null'
        utility:
          description: '`flexible` lets misses differ by class, and hedges cost what
            the person says. `paper` has θ alone. Default: `flexible`, unless the
            mode is `exact`, the builder is not `compact`, or the data set is in stored
            format 1.'
          enum:
          - flexible
          - paper
        costs:
          description: With `flexible`, the parts that are known, and so are not asked
            about.
          anyOf:
          - $ref: '#/components/schemas/Costs'
          - type: 'null'
        mode:
          description: '`tolerant` recovers from mistakes. `exact` trusts every answer.'
          enum:
          - exact
          - tolerant
        builder:
          description: How questions are made. `compact` needs the least reading.
          enum:
          - compact
          - greedy
          - scenario
        goal:
          description: '`choose_model` asks only what separates the candidates. `measure`
            also narrows θ.'
          enum:
          - choose_model
          - measure
        interval:
          $ref: '#/components/schemas/StartingInterval'
        tolerance:
          description: '`measure` stops at this width.'
          type: number
          exclusiveMinimum: 0
          maximum: 2
        max_excess:
          description: With `flexible`, the excess within which the recommendation
            counts as settled.
          type: number
          minimum: 1.0e-09
          maximum: 10
        max_regret:
          description: With `paper`, `choose_model` stops at this worst-case loss
            of mean utility.
          type: number
          minimum: 0
          maximum: 1
        min_coverage:
          description: Never recommend a model whose coverage is lower.
          type: number
          minimum: 0
          maximum: 1
        min_class_coverage:
          description: Never recommend a model whose coverage of one of these classes
            is lower.
          examples:
          - saab: 0.9
          anyOf:
          - type: object
            additionalProperties:
              type: number
              minimum: 0
              maximum: 1
          - type: 'null'
        order:
          description: Every class, from mild to grave.
          examples:
          - - low
            - mid
            - high
          anyOf:
          - type: array
            items:
              type: string
            minItems: 2
          - type: 'null'
        groups:
          description: The classes of each group. A class that is in none is a group
            by itself.
          examples:
          - cars:
            - opel
            - saab
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type: string
          - type: 'null'
        prevalence:
          description: Each class's share of the cases in production, if the test
            set's shares differ. They sum to 1. Scores, questions, floors and counts
            are weighted by them.
          examples:
          - bus: 0.1
            opel: 0.4
            saab: 0.4
            van: 0.1
          anyOf:
          - type: object
            additionalProperties:
              type: number
              minimum: 0
              maximum: 1
          - type: 'null'
        max_set_size:
          description: The longest list that the rule, or any recommended model, may
            give.
          anyOf:
          - type: integer
            minimum: 1
            maximum: 1000000
          - type: 'null'
        allow_empty:
          description: Whether the rule, or a recommended model, may give no answer.
          type: boolean
        language:
          description: 'What respondents read: `en`, `fr`, `de`, `es` or `pt`. Unset,
            the browser''s.'
          examples:
          - fr
          anyOf:
          - type: string
            maxLength: 20
          - type: 'null'
        max_questions:
          description: The most to ask, skips included.
          type: integer
          minimum: 1
          maximum: 200
        max_batch_size:
          description: The most instances in a question. It does not bound a scenario.
          type: integer
          minimum: 2
          maximum: 500
        closeness:
          description: How near the midpoint `greedy` cuts, as a share of the width.
          type: number
          minimum: 0
          maximum: 0.5
        accuracy:
          description: 'The precise model''s, in a scenario. Default: as measured,
            or 0.8.'
          anyOf:
          - type: number
            exclusiveMinimum: 0
            maximum: 1
          - type: 'null'
        seed:
          description: The same seed and answers give the same questions.
          anyOf:
          - type: integer
            minimum: -9223372036854775807
            maximum: 9223372036854775807
          - type: 'null'
      required: []
    StartingInterval:
      title: StartingInterval
      description: What is known of θ already. It may also be written as `[beta, gamma]`.
      type: object
      properties:
        beta:
          type: number
          minimum: 1
          maximum: 3
        gamma:
          type: number
          minimum: 1
          maximum: 3
      required:
      - beta
      - gamma
    Study:
      title: Study
      description: A data set, its people, and what they should deploy.
      type: object
      properties:
        id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        name:
          anyOf:
          - type: string
          - type: 'null'
        dataset_id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        follows:
          description: In a follow-up, the id of the study that it continues.
          anyOf:
          - type: string
          - type: 'null'
        created_at:
          type: string
          format: date-time
        updated_at:
          type: string
          format: date-time
        revision:
          description: It grows with each change, except an answer midway.
          examples:
          - 7
          type: integer
        joined:
          description: How many members there are.
          examples:
          - 5
          type: integer
        finished:
          description: How many of their sessions have ended.
          examples:
          - 4
          type: integer
        counted:
          description: How many the recommendation is based on.
          examples:
          - 3
          type: integer
        not_counted:
          description: How many are not, by reason.
          examples:
          - unfinished: 1
            left_out: 1
          type: object
          additionalProperties:
            type: integer
        losing:
          description: How many of the counted lose by the recommendation.
          examples:
          - 0
          type: integer
        recommendation:
          description: Null while nobody counts, or no candidate meets the floors.
          anyOf:
          - $ref: '#/components/schemas/Recommendation'
          - type: 'null'
        model:
          description: Today's advice. In a follow-up it can be to keep the `incumbent`.
          anyOf:
          - type: string
          - type: 'null'
          default: null
        incumbent:
          description: In a follow-up, the model that is deployed.
          anyOf:
          - type: string
          - type: 'null'
          default: null
        adopted:
          description: The latest adopted decision.
          anyOf:
          - $ref: '#/components/schemas/DecisionSummary'
          - type: 'null'
          default: null
        advice_differs:
          description: Whether today's advice is another model, or another rule, than
            was adopted.
          type: boolean
          default: false
        invite_url:
          description: The link to send to the panel. Only for a key that may write.
          type: string
        results_url:
          description: A read-only link, or null once revoked. Only for a key.
          anyOf:
          - type: string
          - type: 'null'
        instructions:
          anyOf:
          - type: string
          - type: 'null'
        options:
          $ref: '#/components/schemas/SessionOptions'
        members:
          description: The first 20, in the order in which they joined.
          type: array
          items:
            $ref: '#/components/schemas/StudyMember'
        members_next:
          description: Pass it as `after` to list the other members.
          anyOf:
          - type: string
          - type: 'null'
        awaited:
          description: In a new follow-up, how many members are yet to be added.
          examples:
          - 0
          type: integer
        follow_ups:
          description: The ids of its follow-ups, and of theirs.
          type: array
          items:
            type: string
        settings_revision:
          description: It grows with each change of the settings.
          examples:
          - 1
          type: integer
          default: 1
        invitation:
          description: Only for a key.
          $ref: '#/components/schemas/Invitation'
        webhook_url:
          description: Only for a key that may write.
          anyOf:
          - type: string
          - type: 'null'
        webhook_secret:
          description: It signs the events. Only for a key that may write.
          type: string
      required:
      - id
      - name
      - dataset_id
      - follows
      - created_at
      - updated_at
      - revision
      - joined
      - finished
      - counted
      - not_counted
      - losing
      - recommendation
      - instructions
      - options
      - members
      - members_next
      - awaited
      - follow_ups
    DecisionSummary:
      title: DecisionSummary
      description: A decision that was adopted.
      type: object
      properties:
        id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        study_id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        dataset_id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        model:
          description: The candidate to deploy.
          examples:
          - tailored
          type: string
        has_rule:
          description: Whether `…/decisions/{id}/rule` has a rule.
          type: boolean
        counted:
          type: integer
        note:
          description: The owner's own words, for the record.
          anyOf:
          - type: string
            maxLength: 4000
          - type: 'null'
        adopted_at:
          type: string
          format: date-time
        key:
          description: The fingerprint of the API key that was used.
          examples:
          - 9f2c41d7
          anyOf:
          - type: string
          - type: 'null'
      required:
      - id
      - study_id
      - dataset_id
      - model
      - has_rule
      - counted
      - note
      - adopted_at
      - key
    StudyMember:
      title: StudyMember
      description: One person's session in a study.
      type: object
      properties:
        session_id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        respondent:
          anyOf:
          - type: string
          - type: 'null'
        status:
          enum:
          - active
          - converged
          - decided
          - exhausted
          - inconsistent
          - out_of_questions
        answered:
          type: integer
        interval:
          $ref: '#/components/schemas/Interval'
        estimate:
          type: number
        model:
          description: The model to deploy for this person alone. Null if the answers
            look random, or until a flexible session ends.
          anyOf:
          - type: string
          - type: 'null'
        counted:
          type: boolean
        not_counted_because:
          description: '`uninformative`: no answer told anything. `untrusted`: the
            answers are too few or too mixed to tell from random clicks. `superseded`:
            the same name, or a follow-up, has a later session. `left_out`: by a study''s
            owner.'
          anyOf:
          - enum:
            - inconsistent
            - left_out
            - superseded
            - unfinished
            - uninformative
            - untrusted
          - type: 'null'
        apart:
          description: Whether their interval does not meet the majority's.
          type: boolean
          default: false
        utility:
          enum:
          - flexible
          - paper
          default: paper
        excess:
          description: How much more the recommendation costs this person than their
            own model does.
          examples:
          - 0.03
          anyOf:
          - type: number
          - type: 'null'
          default: null
        loses:
          description: Whether that is over `max_excess`.
          type: boolean
          default: false
        person_id:
          description: The same in a study and all its follow-ups.
          type: string
          default: ''
        simulated:
          description: Whether a program gave the answers, as in the demo.
          type: boolean
          default: false
        respondent_url:
          description: The person's own link. Only for a key that may write.
          type: string
      required:
      - session_id
      - respondent
      - status
      - answered
      - interval
      - estimate
      - model
      - counted
      - not_counted_because
    Invitation:
      title: Invitation
      description: The one link by which people join.
      type: object
      properties:
        status:
          enum:
          - closed
          - full
          - open
        limit:
          description: How many people the invitation admits.
          type: integer
          minimum: 0
          maximum: 10000
        admitted:
          description: How many members came by this link.
          examples:
          - 3
          type: integer
      required:
      - status
      - limit
      - admitted
    StudyPage:
      title: StudyPage
      description: Studies, newest first.
      type: object
      properties:
        studies:
          type: array
          items:
            $ref: '#/components/schemas/StudySummary'
        next:
          description: Pass it as `after` for the next page. Null on the last.
          anyOf:
          - type: string
          - type: 'null'
      required:
      - studies
      - next
    StudySummary:
      title: StudySummary
      description: Where a study stands.
      type: object
      properties:
        id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        name:
          anyOf:
          - type: string
          - type: 'null'
        dataset_id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        follows:
          description: In a follow-up, the id of the study that it continues.
          anyOf:
          - type: string
          - type: 'null'
        created_at:
          type: string
          format: date-time
        updated_at:
          type: string
          format: date-time
        revision:
          description: It grows with each change, except an answer midway.
          examples:
          - 7
          type: integer
        joined:
          description: How many members there are.
          examples:
          - 5
          type: integer
        finished:
          description: How many of their sessions have ended.
          examples:
          - 4
          type: integer
        counted:
          description: How many the recommendation is based on.
          examples:
          - 3
          type: integer
        not_counted:
          description: How many are not, by reason.
          examples:
          - unfinished: 1
            left_out: 1
          type: object
          additionalProperties:
            type: integer
        losing:
          description: How many of the counted lose by the recommendation.
          examples:
          - 0
          type: integer
        recommendation:
          description: Null while nobody counts, or no candidate meets the floors.
          anyOf:
          - $ref: '#/components/schemas/Recommendation'
          - type: 'null'
        model:
          description: Today's advice. In a follow-up it can be to keep the `incumbent`.
          anyOf:
          - type: string
          - type: 'null'
          default: null
        incumbent:
          description: In a follow-up, the model that is deployed.
          anyOf:
          - type: string
          - type: 'null'
          default: null
        adopted:
          description: The latest adopted decision.
          anyOf:
          - $ref: '#/components/schemas/DecisionSummary'
          - type: 'null'
          default: null
        advice_differs:
          description: Whether today's advice is another model, or another rule, than
            was adopted.
          type: boolean
          default: false
        invite_url:
          description: The link to send to the panel. Only for a key that may write.
          type: string
        results_url:
          description: A read-only link, or null once revoked. Only for a key.
          anyOf:
          - type: string
          - type: 'null'
      required:
      - id
      - name
      - dataset_id
      - follows
      - created_at
      - updated_at
      - revision
      - joined
      - finished
      - counted
      - not_counted
      - losing
      - recommendation
    StudyChange:
      title: StudyChange
      description: What to change. New instructions are for those who join from now
        on.
      type: object
      properties:
        name:
          description: Shown to the people who are invited, too.
          examples:
          - Triage
          anyOf:
          - type: string
            maxLength: 200
          - type: 'null'
        instructions:
          description: What each person reads before the first question. It is shown
            as plain text.
          anyOf:
          - type: string
            maxLength: 4000
          - type: 'null'
        webhook_url:
          description: Where events are posted. The operator must have listed its
            host.
          anyOf:
          - type: string
            maxLength: 2000
          - type: 'null'
        options:
          $ref: '#/components/schemas/OptionsChange'
        settings_revision:
          description: The one that you read. If the study has a later one, you get
            409.
          anyOf:
          - type: integer
          - type: 'null'
          default: null
      required: []
      additionalProperties: false
    OptionsChange:
      title: OptionsChange
      description: The options that a running study can change, since they change
        no answer. Null clears one.
      type: object
      properties:
        min_coverage:
          anyOf:
          - description: Never recommend a model whose coverage is lower.
            type: number
            minimum: 0
            maximum: 1
          - type: 'null'
        min_class_coverage:
          description: Never recommend a model whose coverage of one of these classes
            is lower.
          examples:
          - saab: 0.9
          anyOf:
          - type: object
            additionalProperties:
              type: number
              minimum: 0
              maximum: 1
          - type: 'null'
        prevalence:
          description: Each class's share of the cases in production, if the test
            set's shares differ. They sum to 1. Scores, questions, floors and counts
            are weighted by them.
          examples:
          - bus: 0.1
            opel: 0.4
            saab: 0.4
            van: 0.1
          anyOf:
          - type: object
            additionalProperties:
              type: number
              minimum: 0
              maximum: 1
          - type: 'null'
      required: []
      additionalProperties: false
    NewFollowUp:
      title: NewFollowUp
      description: A study of other models, by the same people. What is left out is
        as in the first.
      type: object
      properties:
        dataset_id:
          description: It must have the same classes.
          type: string
          minLength: 1
        name:
          description: 'Default: the first study''s, with a number.'
          examples:
          - Triage
          anyOf:
          - type: string
            maxLength: 200
          - type: 'null'
        instructions:
          description: What each person reads before the first question. It is shown
            as plain text.
          anyOf:
          - type: string
            maxLength: 4000
          - type: 'null'
        webhook_url:
          description: Where events are posted. The operator must have listed its
            host.
          anyOf:
          - type: string
            maxLength: 2000
          - type: 'null'
        incumbent:
          description: 'The candidate that is deployed. Default: the adopted one.'
          anyOf:
          - type: string
          - type: 'null'
      required:
      - dataset_id
      additionalProperties: false
    History:
      title: History
      description: What was done to a study, newest first.
      type: object
      properties:
        history:
          type: array
          items:
            $ref: '#/components/schemas/HistoryEntry'
        next:
          description: Pass it as `after` for the next page. Null on the last.
          anyOf:
          - type: string
          - type: 'null'
      required:
      - history
      - next
    HistoryEntry:
      title: HistoryEntry
      description: Something that an owner did to a study.
      type: object
      properties:
        at:
          type: string
          format: date-time
        kind:
          enum:
          - adopted
          - changed
          - deleted
          - followed_up
          - left_out
          - opened
          - taken_back
        key:
          description: The fingerprint of the API key that was used.
          examples:
          - 9f2c41d7
          anyOf:
          - type: string
          - type: 'null'
        summary:
          description: In plain words.
          examples:
          - Left out nurse 2.
          type: string
        session_id:
          description: The member that it is about.
          anyOf:
          - type: string
          - type: 'null'
          default: null
        respondent:
          description: Null once that person has been deleted.
          anyOf:
          - type: string
          - type: 'null'
          default: null
        changes:
          type: array
          items:
            $ref: '#/components/schemas/SettingChange'
          default: []
        decision_id:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        model:
          description: The one that was adopted.
          anyOf:
          - type: string
          - type: 'null'
          default: null
        follow_up_id:
          anyOf:
          - type: string
          - type: 'null'
          default: null
      required:
      - at
      - kind
      - key
      - summary
    SettingChange:
      title: SettingChange
      description: A setting before and after. Both are null for a link, a secret
        or a webhook's address.
      type: object
      properties:
        setting:
          description: Its name.
          examples:
          - min_coverage
          type: string
        old:
          default: null
        new:
          default: null
      required:
      - setting
    Deliveries:
      title: Deliveries
      description: How far a study's events have reached its webhook.
      type: object
      properties:
        delivered:
          description: The `sequence` of the last event that was accepted.
          examples:
          - 12
          type: integer
        pending:
          description: How many wait.
          examples:
          - 0
          type: integer
        failures:
          description: How many attempts in a row have failed.
          examples:
          - 0
          type: integer
        last_error:
          anyOf:
          - type: string
          - type: 'null'
        next_attempt_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
        disabled:
          description: Whether the receiver replied 410. Set `webhook_url` again to
            go on.
          type: boolean
          default: false
      required:
      - delivered
      - pending
      - failures
      - last_error
      - next_attempt_at
    Question:
      title: Question
      description: 'Which side is better? It has `instances` or a `scenario`.


        Replies to a respondent''s token leave out the models and the threshold.'
      type: object
      properties:
        id:
          description: Send it back with the answer.
          examples:
          - q1-5f0c2a9e71
          type: string
        trade:
          $ref: '#/components/schemas/Trade'
        instances:
          type: array
          items:
            $ref: '#/components/schemas/Instance'
        class_count:
          description: 'With `instances`: how many classes exist.'
          examples:
          - 4
          type: integer
        scenario:
          $ref: '#/components/schemas/Scenario'
        html:
          description: 'In a session, for a request with `Prefer: question=html`:
            the fragment, with no style or opening. It then stands in place of `instances`
            and `scenario`.'
          type: string
        models:
          $ref: '#/components/schemas/Sides'
        threshold:
          description: The θ at which the sides tie. Null in a check.
          examples:
          - 2.0
          anyOf:
          - type: number
          - type: 'null'
        threshold_fraction:
          description: The threshold, exactly.
          examples:
          - 5/3
          type: string
      required:
      - id
      - trade
    Trade:
      title: Trade
      description: How the sides differ. A side's own tallies and the shared ones
        add up to all the cases.
      type: object
      properties:
        sentence:
          description: The whole difference, in plain text. Show it above the choices.
          examples:
          - A mistakes 1 case of “saab” for “opel”; B gets 4 cases of “bus” right,
            but adds “van”.
          type: string
        a:
          description: What side a has more of than side b, and by how many.
          type: array
          items:
            $ref: '#/components/schemas/Tally'
        b:
          description: What side b has more of than side a, and by how many.
          type: array
          items:
            $ref: '#/components/schemas/Tally'
        shared:
          description: What both have, though not always on the same cases.
          type: array
          items:
            $ref: '#/components/schemas/Tally'
      required:
      - sentence
      - a
      - b
      - shared
    Tally:
      title: Tally
      description: 'How many cases get a set of this size, with or without the true
        class.


        Each of the other fields is there only if it is the same for all of those
        cases.'
      type: object
      properties:
        size:
          description: How many classes the set has.
          examples:
          - 1
          type: integer
        correct:
          type: boolean
        count:
          description: How many cases get such a set.
          examples:
          - 16
          type: integer
        label:
          description: The true class.
          examples:
          - saab
          type: string
        wrong:
          description: The other classes that the set names.
          examples:
          - - opel
          type: array
          items:
            type: string
        true_group:
          description: 'With `groups`: whether the set names a class of the true group.'
          type: boolean
        other_groups:
          description: 'With `groups`: how many others the set names.'
          examples:
          - 1
          type: integer
      required:
      - size
      - correct
      - count
    Instance:
      title: Instance
      description: A real row, with the set that each side predicts for it.
      type: object
      properties:
        id:
          description: As uploaded, or else the row's number.
          examples:
          - '17'
          type: string
        label:
          description: The true class.
          examples:
          - saab
          type: string
        a:
          description: Side a's set, in the order uploaded.
          examples:
          - - opel
          type: array
          items:
            type: string
        b:
          description: Side b's set, in the order uploaded.
          examples:
          - - opel
            - saab
          type: array
          items:
            type: string
        situation:
          enum:
          - right_and_wrong
          - right_nested
          - right_not_nested
          - wrong_nested
          - wrong_not_nested
        display:
          type: object
          description: What to show of the instance. Treat all of it as text, never
            as markup.
          properties:
            text:
              type: string
            image:
              type: string
              description: 'An https: or data: URL.'
            fields:
              type: object
              additionalProperties: true
      required:
      - id
      - label
      - a
      - b
      - situation
      - display
    Scenario:
      title: Scenario
      description: Two hypothetical models on the same cases.
      type: object
      properties:
        a:
          type: array
          items:
            $ref: '#/components/schemas/Tally'
        b:
          type: array
          items:
            $ref: '#/components/schemas/Tally'
      required:
      - a
      - b
    Sides:
      title: Sides
      description: Which model is on each side.
      type: object
      properties:
        a:
          type: string
        b:
          type: string
      required:
      - a
      - b
    Preview:
      title: Preview
      description: The options of a study that has yet to be opened.
      type: object
      properties:
        options:
          $ref: '#/components/schemas/SessionOptions'
      required: []
      additionalProperties: false
    NewMember:
      title: NewMember
      description: A person who joins.
      type: object
      properties:
        respondent:
          description: An invitation needs a name that is not taken.
          anyOf:
          - type: string
            maxLength: 200
          - type: 'null'
          default: null
      required: []
      additionalProperties: false
    Session:
      title: Session
      description: 'One person''s elicitation.


        Replies to a respondent''s token have the required fields and what the respondent''s
        page shows,

        and the interval and estimate once the session has ended. They never name
        a model.'
      type: object
      properties:
        id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        status:
          description: '`active`, or why it ended.'
          enum:
          - active
          - converged
          - decided
          - exhausted
          - inconsistent
          - out_of_questions
        answered:
          description: How many answers stand, skips included.
          examples:
          - 4
          type: integer
        progress:
          description: A rough share of the work done, for a progress bar.
          examples:
          - 0.4
          type: number
        expected_questions:
          description: About how many such a session asks in all.
          examples:
          - 10
          type: integer
        question_range:
          description: The fewest and the most that nine people in ten are asked.
          examples:
          - - 6
            - 20
          type: array
          items:
            type: integer
        respondent:
          anyOf:
          - type: string
          - type: 'null'
        study_name:
          description: Left out of lists.
          anyOf:
          - type: string
          - type: 'null'
        language:
          description: Null if it follows `Accept-Language`. Left out of lists.
          anyOf:
          - type: string
          - type: 'null'
        classes:
          description: While the session takes concerns or corrections.
          type: array
          items:
            type: string
        concerns:
          description: Null until they are stated. Left out of lists.
          anyOf:
          - $ref: '#/components/schemas/Concerns'
          - type: 'null'
        instructions:
          description: The owner's, as plain text. Left out of lists.
          anyOf:
          - type: string
          - type: 'null'
        interval:
          $ref: '#/components/schemas/Interval'
        estimate:
          description: The best single value of θ.
          examples:
          - 1.87
          type: number
        intersection:
          description: The values of θ that fit every answer. Null once answers conflict.
          anyOf:
          - $ref: '#/components/schemas/Interval'
          - type: 'null'
        question:
          description: Null once the session has ended. Left out of lists.
          anyOf:
          - $ref: '#/components/schemas/Question'
          - type: 'null'
        last_answer:
          description: Null if there is none. Left out of lists.
          anyOf:
          - $ref: '#/components/schemas/LastAnswer'
          - type: 'null'
        result:
          description: Null until the session ends. Left out of lists.
          anyOf:
          - $ref: '#/components/schemas/Result'
          - type: 'null'
        recommendation:
          description: Null without a data set, or if answers look random.
          anyOf:
          - $ref: '#/components/schemas/Recommendation'
          - type: 'null'
        utility:
          description: The one in use.
          enum:
          - flexible
          - paper
        assumptions:
          description: What `paper` takes for granted. Null with `flexible`.
          anyOf:
          - type: string
          - type: 'null'
        costs:
          description: The estimate. Null with `paper`, or if answers look random.
          anyOf:
          - $ref: '#/components/schemas/Costs'
          - type: 'null'
        respondent_url:
          description: The link to send. Keep it secret.
          type: string
        dataset_id:
          anyOf:
          - examples:
            - 0664a3c1f0a9b25d0c7e41b98a3f
            type: string
          - type: 'null'
        study_id:
          anyOf:
          - examples:
            - 0664a3c1f0a9b25d0c7e41b98a3f
            type: string
          - type: 'null'
        options:
          $ref: '#/components/schemas/SessionOptions'
        created_at:
          type: string
          format: date-time
        updated_at:
          type: string
          format: date-time
      required:
      - id
      - status
      - answered
      - progress
      - expected_questions
      - question_range
    Concerns:
      title: Concerns
      description: The classes that a person singles out before the first question.
      type: object
      properties:
        grave:
          description: Much worse to miss than the others.
          examples:
          - - saab
          type: array
          items:
            type: string
          default: []
        alarms:
          description: Costly to offer without cause.
          examples:
          - - bus
          type: array
          items:
            type: string
          default: []
      required: []
      additionalProperties: false
    LastAnswer:
      title: LastAnswer
      description: The latest answer that stands. To undo it, name its `question_id`.
      type: object
      properties:
        question_id:
          type: string
        choice:
          enum:
          - a
          - b
          - skip
          - tie
      required:
      - question_id
      - choice
    Result:
      title: Result
      description: What the answers showed, in counts that the respondent can check.
        It names no model.
      type: object
      properties:
        sentences:
          description: One for each rate, or else one that says why there is none.
            Plain text.
          examples:
          - - Missing a case of “malignant” is as bad for you as about 12 lists of
              2 options (your answers fit 9 to 16).
          type: array
          items:
            type: string
        notes:
          description: Caveats on the rates, and why the questions stopped.
          type: array
          items:
            type: string
        rates:
          description: The gravest first, in the order of `sentences`.
          type: array
          items:
            $ref: '#/components/schemas/Rate'
        correctable:
          description: Whether the session takes corrections.
          type: boolean
          default: false
      required:
      - sentences
      - notes
      - rates
    Rate:
      title: Rate
      description: How many right lists, or ordinary misses, are as bad as one drawback.
      type: object
      properties:
        label:
          description: The class. Null for all that are not named.
          examples:
          - malignant
          anyOf:
          - type: string
          - type: 'null'
        size:
          description: 'The lists'' size: 2, or 1 for a relative kind. Stored format
            2 has others.'
          examples:
          - 2
          type: integer
        low:
          description: Null if the answers set no lower bound.
          examples:
          - 9.2
          anyOf:
          - type: number
          - type: 'null'
        estimate:
          description: Null unless the answers set both bounds.
          examples:
          - 12.1
          anyOf:
          - type: number
          - type: 'null'
        high:
          description: Null if the answers set no upper bound.
          examples:
          - 15.8
          anyOf:
          - type: number
          - type: 'null'
        kind:
          description: A single wrong answer, a class that is offered without cause,
            or no answer. They are counted in right lists, and the relative kinds,
            for `max_set_size` 1, in ordinary misses.
          enum:
          - alarm
          - empty
          - miss
          - relative_alarm
          - relative_empty
          - relative_miss
          default: miss
        amount:
          description: The words of its sentence to stress.
          examples:
          - about 12 lists of 2 options
          type: string
          default: ''
        correction:
          description: The person's own figure, if they gave one.
          anyOf:
          - type: number
          - type: 'null'
          default: null
      required:
      - label
      - size
      - low
      - estimate
      - high
    MemberPage:
      title: MemberPage
      description: Members, in the order in which they joined.
      type: object
      properties:
        members:
          type: array
          items:
            $ref: '#/components/schemas/StudyMember'
        next:
          description: Pass it as `after` for the next page. Null on the last.
          anyOf:
          - type: string
          - type: 'null'
      required:
      - members
      - next
    MemberChange:
      title: MemberChange
      description: Whether a session has a voice. It keeps its answers either way.
      type: object
      properties:
        left_out:
          type: boolean
      required:
      - left_out
      additionalProperties: false
    Welcome:
      title: Welcome
      description: What an invited person may know before joining.
      type: object
      properties:
        name:
          anyOf:
          - type: string
          - type: 'null'
        instructions:
          anyOf:
          - type: string
          - type: 'null'
        status:
          enum:
          - closed
          - full
          - open
        expected_questions:
          description: About how many a person is asked.
          examples:
          - 10
          type: integer
        question_range:
          description: The fewest and the most that nine people in ten are asked.
          examples:
          - - 6
            - 20
          type: array
          items:
            type: integer
          default: []
        has_questions:
          description: False if a session would end at once.
          type: boolean
          default: true
        language:
          description: Null if pages follow the browser.
          anyOf:
          - type: string
          - type: 'null'
          default: null
      required:
      - name
      - instructions
      - status
      - expected_questions
    InvitationChange:
      title: InvitationChange
      description: What to change. Those who have joined keep their sessions.
      type: object
      properties:
        open:
          type: boolean
        limit:
          description: How many people the invitation admits.
          type: integer
          minimum: 0
          maximum: 10000
      required: []
      additionalProperties: false
    Advice:
      title: Advice
      description: What the panel should deploy, judged by the answers that it has
        given.
      type: object
      properties:
        model:
          description: With an incumbent, that one, unless `switch`.
          examples:
          - lac_95
          type: string
        summary:
          description: The advice in plain words.
          type: string
        settled:
          description: Whether the answers support the choice.
          type: boolean
        dataset_id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        counted:
          type: integer
        losing:
          description: How many of the counted lose by the recommendation.
          examples:
          - 0
          type: integer
        recommendation:
          description: The best candidate, whatever is deployed.
          $ref: '#/components/schemas/Recommendation'
        worst_case:
          $ref: '#/components/schemas/WorstCase'
        costs:
          description: The panel's costs, pooled.
          $ref: '#/components/schemas/Costs'
        incumbent:
          description: As named or adopted. An adopted rule is `adopted`.
          anyOf:
          - type: string
          - type: 'null'
          default: null
        waiting:
          description: In a follow-up, how many of the earlier study's people have
            yet to finish.
          examples:
          - 0
          type: integer
          default: 0
        degraded:
          description: Whether the incumbent is clearly worse than when it was chosen.
          type: boolean
          default: false
        decline:
          description: Null unless the model was chosen on another data set.
          anyOf:
          - $ref: '#/components/schemas/Decline'
          - type: 'null'
          default: null
        switch:
          description: Whether the gain beats the sampling noise. Null without an
            incumbent.
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
        challenge:
          description: Null without an incumbent, or if the options rule it out.
          anyOf:
          - $ref: '#/components/schemas/Challenge'
          - type: 'null'
          default: null
        untouched:
          description: In words, the ways in which the candidates differ that the
            answers never touched.
          examples:
          - - misses of 'van'
            - sets of 4 or more classes
          type: array
          items:
            type: string
        follow_up_advised:
          description: Whether a few more questions could change the choice.
          type: boolean
      required:
      - model
      - summary
      - settled
      - dataset_id
      - counted
      - losing
      - recommendation
      - worst_case
      - costs
      - untouched
      - follow_up_advised
    Decline:
      title: Decline
      description: The deployed model on new rows, against the rows on which it was
        chosen.
      type: object
      properties:
        clearly_worse:
          description: Whether its cost has risen by more than `max_excess`, and beyond
            noise.
          type: boolean
        rise:
          description: The share by which its cost rose. A fall is negative.
          examples:
          - 0.02
          type: number
        standard_error:
          description: The rise's sampling error.
          examples:
          - 0.05
          type: number
        then:
          $ref: '#/components/schemas/PlainCounts'
        now:
          $ref: '#/components/schemas/PlainCounts'
        message:
          description: The comparison in plain words, with the class that fell most.
          type: string
      required:
      - clearly_worse
      - rise
      - standard_error
      - then
      - now
      - message
    Challenge:
      title: Challenge
      description: The best other candidate, against the model that is deployed now.
      type: object
      properties:
        incumbent:
          description: Its name, or `adopted` for a rule that was adopted.
          type: string
        challenger:
          description: Null if there is no other candidate.
          anyOf:
          - type: string
          - type: 'null'
        gain:
          description: The share of the incumbent's cost that a switch saves.
          examples:
          - 0.08
          type: number
        standard_error:
          description: The gain's sampling error.
          examples:
          - 0.02
          type: number
        needed_gain:
          description: The gain that would beat the noise.
          examples:
          - 0.05
          type: number
      required:
      - incumbent
      - challenger
      - gain
      - standard_error
      - needed_gain
    Rule:
      title: Rule
      description: Turns a classifier's probabilities into sets. Send it to `POST
        /v1/predictions` as it is.
      type: object
      properties:
        version:
          description: Refuse a version that you do not know.
          examples:
          - 1
          type: integer
        classes:
          type: array
          items:
            type: string
        in_words:
          description: For two or three classes. Otherwise it is empty.
          type: array
          items:
            type: string
        calibration:
          $ref: '#/components/schemas/RuleCalibration'
        costs:
          $ref: '#/components/schemas/RuleCosts'
        max_set_size:
          anyOf:
          - type: integer
          - type: 'null'
        allow_empty:
          type: boolean
        rewards:
          anyOf:
          - $ref: '#/components/schemas/RuleRewards'
          - type: 'null'
        tests:
          description: Check your own implementation against these.
          type: array
          items:
            $ref: '#/components/schemas/RuleTest'
        fitted_with:
          description: The costs and options that it was made from.
          type: object
      required:
      - version
      - classes
      - in_words
      - calibration
      - costs
      - max_set_size
      - allow_empty
      - rewards
      - tests
      - fitted_with
    RuleCalibration:
      title: RuleCalibration
      description: With x the logarithms of a row, it becomes softmax(x / temperature
        + biases + matrix · x).
      type: object
      properties:
        smallest:
          description: A lower probability counts as this one.
          type: number
        temperature:
          type: number
        biases:
          description: A number for each class, in the order of `classes`.
          type: array
          items:
            type: number
        matrix:
          anyOf:
          - type: array
            items:
              description: A number for each class, in the order of `classes`.
              type: array
              items:
                type: number
          - type: 'null'
        curve:
          description: 'For two classes, in place of the temperature: points of a
            map of the log-odds.'
          anyOf:
          - type: array
            items:
              type: array
              items:
                type: number
          - type: 'null'
      required:
      - smallest
      - temperature
      - biases
      - matrix
      - curve
    RuleCosts:
      title: RuleCosts
      description: The costs, written out for every class and size.
      type: object
      properties:
        miss:
          description: A number for each class, in the order of `classes`.
          type: array
          items:
            type: number
        handling:
          description: A number for each size of set, from 0.
          type: array
          items:
            type: number
        harm:
          description: A number for each size of set, from 0.
          type: array
          items:
            type: number
        alarm:
          anyOf:
          - description: A number for each class, in the order of `classes`.
            type: array
            items:
              type: number
          - type: 'null'
        confusion:
          description: By true class. A null row follows from `miss`.
          anyOf:
          - type: array
            items:
              anyOf:
              - description: A number for each class, in the order of `classes`.
                type: array
                items:
                  type: number
              - type: 'null'
          - type: 'null'
        groups:
          description: The number of each class's group.
          anyOf:
          - type: array
            items:
              type: integer
          - type: 'null'
        within_group:
          anyOf:
          - type: number
          - type: 'null'
        further_group:
          anyOf:
          - type: number
          - type: 'null'
        gravity:
          description: 'If the gravest class listed is acted on: each class''s place.'
          anyOf:
          - type: array
            items:
              type: integer
          - type: 'null'
      required:
      - miss
      - handling
      - harm
      - alarm
      - confusion
      - groups
      - within_group
      - further_group
      - gravity
    RuleRewards:
      title: RuleRewards
      description: 'What holds the floors: listing a class takes slope × its probability
        + fixed off a cost.'
      type: object
      properties:
        slope:
          description: A number for each class, in the order of `classes`.
          type: array
          items:
            type: number
        fixed:
          description: A number for each class, in the order of `classes`.
          type: array
          items:
            type: number
      required:
      - slope
      - fixed
    RuleTest:
      title: RuleTest
      description: A row of the classifier's probabilities, and the set that the rule
        gives it.
      type: object
      properties:
        probabilities:
          description: A number for each class, in the order of `classes`.
          type: array
          items:
            type: number
        set:
          type: array
          items:
            type: string
      required:
      - probabilities
      - set
    NewDecision:
      title: NewDecision
      description: 'The advice to adopt: by default, today''s on the study''s own
        data set.'
      type: object
      properties:
        dataset_id:
          description: To adopt a judgement of other models.
          anyOf:
          - type: string
            minLength: 1
          - type: 'null'
          default: null
        incumbent:
          description: The deployed model, as in that judgement.
          anyOf:
          - type: string
          - type: 'null'
          default: null
        model:
          description: The model that you were advised. If that has changed, you get
            409.
          anyOf:
          - type: string
          - type: 'null'
          default: null
        revision:
          description: The study's, as you read it. If it has a later one, you get
            409.
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        note:
          description: The owner's own words, for the record.
          anyOf:
          - type: string
            maxLength: 4000
          - type: 'null'
          default: null
      required: []
      additionalProperties: false
    AdoptedDecision:
      title: AdoptedDecision
      description: A decision with all that it rested on. It never changes, but a
        deleted person's name goes.
      type: object
      properties:
        id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        study_id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        dataset_id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        model:
          description: The candidate to deploy.
          examples:
          - tailored
          type: string
        has_rule:
          description: Whether `…/decisions/{id}/rule` has a rule.
          type: boolean
        counted:
          type: integer
        note:
          description: The owner's own words, for the record.
          anyOf:
          - type: string
            maxLength: 4000
          - type: 'null'
        adopted_at:
          type: string
          format: date-time
        key:
          description: The fingerprint of the API key that was used.
          examples:
          - 9f2c41d7
          anyOf:
          - type: string
          - type: 'null'
        study_name:
          anyOf:
          - type: string
          - type: 'null'
        advice:
          $ref: '#/components/schemas/Advice'
        dataset:
          $ref: '#/components/schemas/Dataset'
        dataset_digest:
          description: SHA-256 of the predictions as they are stored.
          type: string
        classes:
          description: How each candidate served each class.
          anyOf:
          - $ref: '#/components/schemas/Classes'
          - type: 'null'
        options:
          $ref: '#/components/schemas/SessionOptions'
        members:
          description: Everybody, whether they counted or not.
          type: array
          items:
            $ref: '#/components/schemas/StudyMember'
        version:
          description: The release of Hedgemeter that gave the advice.
          type: string
      required:
      - id
      - study_id
      - dataset_id
      - model
      - has_rule
      - counted
      - note
      - adopted_at
      - key
      - study_name
      - advice
      - dataset
      - dataset_digest
      - classes
      - options
      - members
      - version
    DecisionList:
      title: DecisionList
      description: A study's adopted decisions, newest first.
      type: object
      properties:
        decisions:
          type: array
          items:
            $ref: '#/components/schemas/DecisionSummary'
      required:
      - decisions
    NewSession:
      title: NewSession
      description: A session to start.
      type: object
      properties:
        dataset_id:
          description: Needed by every builder but `scenario`.
          anyOf:
          - type: string
            minLength: 1
          - type: 'null'
          default: null
        models:
          description: Ask about and choose among only these.
          anyOf:
          - type: array
            items:
              type: string
            minItems: 1
          - type: 'null'
        instructions:
          description: What each person reads before the first question. It is shown
            as plain text.
          anyOf:
          - type: string
            maxLength: 4000
          - type: 'null'
        utility:
          description: '`flexible` lets misses differ by class, and hedges cost what
            the person says. `paper` has θ alone. Default: `flexible`, unless the
            mode is `exact`, the builder is not `compact`, or the data set is in stored
            format 1.'
          enum:
          - flexible
          - paper
        costs:
          description: With `flexible`, the parts that are known, and so are not asked
            about.
          anyOf:
          - $ref: '#/components/schemas/Costs'
          - type: 'null'
        mode:
          description: '`tolerant` recovers from mistakes. `exact` trusts every answer.'
          enum:
          - exact
          - tolerant
          default: tolerant
        builder:
          description: How questions are made. `compact` needs the least reading.
          enum:
          - compact
          - greedy
          - scenario
          default: compact
        goal:
          description: '`choose_model` asks only what separates the candidates. `measure`
            also narrows θ.'
          enum:
          - choose_model
          - measure
          default: measure
        interval:
          $ref: '#/components/schemas/StartingInterval'
        tolerance:
          description: '`measure` stops at this width.'
          type: number
          exclusiveMinimum: 0
          maximum: 2
          default: 0.3
        max_excess:
          description: With `flexible`, the excess within which the recommendation
            counts as settled.
          type: number
          minimum: 1.0e-09
          maximum: 10
          default: 0.1
        max_regret:
          description: With `paper`, `choose_model` stops at this worst-case loss
            of mean utility.
          type: number
          minimum: 0
          maximum: 1
          default: 0.005
        min_coverage:
          description: Never recommend a model whose coverage is lower.
          type: number
          minimum: 0
          maximum: 1
          default: 0.0
        min_class_coverage:
          description: Never recommend a model whose coverage of one of these classes
            is lower.
          examples:
          - saab: 0.9
          anyOf:
          - type: object
            additionalProperties:
              type: number
              minimum: 0
              maximum: 1
          - type: 'null'
        order:
          description: Every class, from mild to grave.
          examples:
          - - low
            - mid
            - high
          anyOf:
          - type: array
            items:
              type: string
            minItems: 2
          - type: 'null'
        groups:
          description: The classes of each group. A class that is in none is a group
            by itself.
          examples:
          - cars:
            - opel
            - saab
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type: string
          - type: 'null'
        prevalence:
          description: Each class's share of the cases in production, if the test
            set's shares differ. They sum to 1. Scores, questions, floors and counts
            are weighted by them.
          examples:
          - bus: 0.1
            opel: 0.4
            saab: 0.4
            van: 0.1
          anyOf:
          - type: object
            additionalProperties:
              type: number
              minimum: 0
              maximum: 1
          - type: 'null'
        max_set_size:
          description: The longest list that the rule, or any recommended model, may
            give.
          anyOf:
          - type: integer
            minimum: 1
            maximum: 1000000
          - type: 'null'
        allow_empty:
          description: Whether the rule, or a recommended model, may give no answer.
          type: boolean
          default: true
        language:
          description: 'What respondents read: `en`, `fr`, `de`, `es` or `pt`. Unset,
            the browser''s.'
          examples:
          - fr
          anyOf:
          - type: string
            maxLength: 20
          - type: 'null'
        max_questions:
          description: The most to ask, skips included.
          type: integer
          minimum: 1
          maximum: 200
          default: 30
        max_batch_size:
          description: The most instances in a question. It does not bound a scenario.
          type: integer
          minimum: 2
          maximum: 500
          default: 20
        closeness:
          description: How near the midpoint `greedy` cuts, as a share of the width.
          type: number
          minimum: 0
          maximum: 0.5
          default: 0.1
        accuracy:
          description: 'The precise model''s, in a scenario. Default: as measured,
            or 0.8.'
          anyOf:
          - type: number
            exclusiveMinimum: 0
            maximum: 1
          - type: 'null'
        seed:
          description: The same seed and answers give the same questions.
          anyOf:
          - type: integer
            minimum: -9223372036854775807
            maximum: 9223372036854775807
          - type: 'null'
        respondent:
          description: The person's name.
          anyOf:
          - type: string
            maxLength: 200
          - type: 'null'
          default: null
      required: []
      additionalProperties: false
    SessionPage:
      title: SessionPage
      description: Sessions, oldest first.
      type: object
      properties:
        sessions:
          type: array
          items:
            $ref: '#/components/schemas/Session'
        next:
          description: Pass it as `after` for the next page. Null on the last.
          anyOf:
          - type: string
          - type: 'null'
      required:
      - sessions
      - next
    Posterior:
      title: Posterior
      description: How likely each θ is. In `exact` mode it is flat over the interval.
      type: object
      properties:
        thetas:
          description: The middles of equal cells across [1, 3].
          type: array
          items:
            type: number
        probabilities:
          description: The probability of each cell. They sum to 1.
          type: array
          items:
            type: number
        interval:
          $ref: '#/components/schemas/Interval'
        intersection:
          description: The values of θ that fit every answer. Null once answers conflict.
          anyOf:
          - $ref: '#/components/schemas/Interval'
          - type: 'null'
      required:
      - thetas
      - probabilities
      - interval
      - intersection
    NewAnswer:
      title: NewAnswer
      description: An answer to one question.
      type: object
      properties:
        question_id:
          description: The question's `id`.
          examples:
          - q1-5f0c2a9e71
          type: string
        choice:
          description: The better side; `tie` for equally good; `skip` for can't say.
          enum:
          - a
          - b
          - skip
          - tie
      required:
      - question_id
      - choice
      additionalProperties: false
    Answers:
      title: Answers
      description: The answers that stand, in order. Undone ones are left out.
      type: object
      properties:
        answers:
          type: array
          items:
            $ref: '#/components/schemas/Answer'
      required:
      - answers
    Answer:
      title: Answer
      description: An answer that stands, with what was shown and the interval after
        it.
      type: object
      properties:
        question_id:
          type: string
        choice:
          enum:
          - a
          - b
          - skip
          - tie
        answered_at:
          type: string
          format: date-time
        question:
          $ref: '#/components/schemas/Question'
        interval:
          $ref: '#/components/schemas/Interval'
        estimate:
          description: The best single value of θ.
          examples:
          - 1.87
          type: number
      required:
      - question_id
      - choice
      - answered_at
      - question
    Correction:
      title: Correction
      description: A rate as the person means it.
      type: object
      properties:
        estimate:
          description: In right lists of 2, or ordinary misses for a relative kind.
            Null takes it back.
          examples:
          - 15
          anyOf:
          - type: number
            minimum: 0.01
            maximum: 10000
          - type: 'null'
        kind:
          description: A single wrong answer, a class that is offered without cause,
            or no answer. They are counted in right lists, and the relative kinds,
            for `max_set_size` 1, in ordinary misses.
          enum:
          - alarm
          - empty
          - miss
          - relative_alarm
          - relative_empty
          - relative_miss
          default: miss
        label:
          description: Any class, or null as in a rate.
          anyOf:
          - type: string
          - type: 'null'
          default: null
      required:
      - estimate
      additionalProperties: false
    BestSets:
      title: BestSets
      description: The sets with the lowest expected cost. Only a rule with floors
        guarantees coverage.
      type: object
      properties:
        sets:
          type: array
          items:
            type: array
            items:
              type:
              - string
              - number
              - boolean
          examples:
          - - - opel
              - saab
            - - van
      required:
      - sets
    Scores:
      title: Scores
      description: What predictions are worth to a person with this θ, or these costs.
      type: object
      properties:
        theta:
          description: The paper's θ. For costs, it follows from what a right pair
            costs.
          examples:
          - 1.9
          type: number
        theta_clipped:
          description: Whether a pair costs so much that θ would be under 1.
          type: boolean
        size:
          type: integer
        models:
          description: Excess is over the best of all these.
          type: object
          additionalProperties:
            $ref: '#/components/schemas/ModelCost'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
        columns:
          description: How each column was read.
          examples:
          - y_true: label
          type: object
          additionalProperties:
            type: string
      required:
      - theta
      - theta_clipped
      - size
      - models
      - warnings
      - columns
    SessionExport:
      title: SessionExport
      description: A row for each session.
      type: object
      properties:
        sessions:
          type: array
          items:
            $ref: '#/components/schemas/SessionRow'
      required:
      - sessions
    SessionRow:
      title: SessionRow
      description: A session's result.
      type: object
      properties:
        session_id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        dataset_id:
          anyOf:
          - examples:
            - 0664a3c1f0a9b25d0c7e41b98a3f
            type: string
          - type: 'null'
        respondent:
          anyOf:
          - type: string
          - type: 'null'
        mode:
          type: string
        builder:
          type: string
        goal:
          type: string
        seed:
          type: integer
        status:
          enum:
          - active
          - converged
          - decided
          - exhausted
          - inconsistent
          - out_of_questions
        answered:
          type: integer
        beta:
          type: number
        gamma:
          type: number
        estimate:
          type: number
        recommended_model:
          anyOf:
          - type: string
          - type: 'null'
        max_regret:
          anyOf:
          - type: number
          - type: 'null'
        created_at:
          type: string
          format: date-time
        updated_at:
          type: string
          format: date-time
        study_id:
          anyOf:
          - examples:
            - 0664a3c1f0a9b25d0c7e41b98a3f
            type: string
          - type: 'null'
        utility:
          type: string
        settled:
          anyOf:
          - type: boolean
          - type: 'null'
        excess:
          anyOf:
          - type: number
          - type: 'null'
        costs:
          description: The estimate, without its ranges.
          anyOf:
          - $ref: '#/components/schemas/Costs'
          - type: 'null'
        person_id:
          description: For a member, the same in a study and its follow-ups.
          anyOf:
          - type: string
          - type: 'null'
        counted:
          description: Whether the session counts in its study or, outside one, in
            its data set's group.
          type: boolean
        not_counted_because:
          anyOf:
          - enum:
            - inconsistent
            - left_out
            - superseded
            - unfinished
            - uninformative
            - untrusted
          - type: 'null'
      required:
      - session_id
      - dataset_id
      - respondent
      - mode
      - builder
      - goal
      - seed
      - status
      - answered
      - beta
      - gamma
      - estimate
      - recommended_model
      - max_regret
      - created_at
      - updated_at
      - study_id
      - utility
      - settled
      - excess
      - costs
      - person_id
      - counted
      - not_counted_because
    AnswerExport:
      title: AnswerExport
      description: A row for each answer.
      type: object
      properties:
        answers:
          type: array
          items:
            $ref: '#/components/schemas/AnswerRow'
      required:
      - answers
    AnswerRow:
      title: AnswerRow
      description: An answer that stands, and the interval after it.
      type: object
      properties:
        session_id:
          examples:
          - 0664a3c1f0a9b25d0c7e41b98a3f
          type: string
        respondent:
          anyOf:
          - type: string
          - type: 'null'
        number:
          description: From 1, within the session.
          type: integer
        question_id:
          type: string
        choice:
          enum:
          - a
          - b
          - skip
          - tie
        answered_at:
          type: string
          format: date-time
        threshold:
          anyOf:
          - type: number
          - type: 'null'
        model_a:
          anyOf:
          - type: string
          - type: 'null'
        model_b:
          anyOf:
          - type: string
          - type: 'null'
        beta:
          type: number
        gamma:
          type: number
        shown:
          description: The `instances`, without their displays, or the `scenario`.
          type: object
        trade:
          description: The difference between the sides, as it was put.
          type: string
        dataset_id:
          anyOf:
          - examples:
            - 0664a3c1f0a9b25d0c7e41b98a3f
            type: string
          - type: 'null'
        study_id:
          anyOf:
          - examples:
            - 0664a3c1f0a9b25d0c7e41b98a3f
            type: string
          - type: 'null'
        status:
          description: The session's.
          enum:
          - active
          - converged
          - decided
          - exhausted
          - inconsistent
          - out_of_questions
        person_id:
          description: For a member, the same in a study and its follow-ups.
          anyOf:
          - type: string
          - type: 'null'
        counted:
          description: Whether the session counts in its study or, outside one, in
            its data set's group.
          type: boolean
        not_counted_because:
          anyOf:
          - enum:
            - inconsistent
            - left_out
            - superseded
            - unfinished
            - uninformative
            - untrusted
          - type: 'null'
      required:
      - session_id
      - respondent
      - number
      - question_id
      - choice
      - answered_at
      - threshold
      - model_a
      - model_b
      - beta
      - gamma
      - shown
      - trade
      - dataset_id
      - study_id
      - status
      - person_id
      - counted
      - not_counted_because
    Project:
      title: Project
      description: Where a session is answered in an annotation tool.
      type: object
      properties:
        project_id:
          description: The project's id in the tool.
          examples:
          - '12'
          type: string
        url:
          description: The link to send.
          examples:
          - https://label.example.org/projects/12/data?labeling=1
          type: string
        webhook:
          description: False if the tool refuses to call this service. Run the `poll`
            command then.
          type: boolean
      required:
      - project_id
      - url
      - webhook
    Health:
      title: Health
      type: object
      properties:
        status:
          enum:
          - ok
      required:
      - status
  responses:
    UNPROCESSABLE_ENTITY:
      description: Unprocessable Entity
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    DEFAULT_ERROR:
      description: Any other problem
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    REQUEST_ENTITY_TOO_LARGE:
      description: Request Entity Too Large
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    UNSUPPORTED_MEDIA_TYPE:
      description: Unsupported Media Type
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    CONFLICT:
      description: Conflict
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    NOT_FOUND:
      description: Not Found
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    BAD_REQUEST:
      description: Bad Request
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    FORBIDDEN:
      description: Forbidden
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    SERVICE_UNAVAILABLE:
      description: Service Unavailable
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    UNAUTHORIZED:
      description: Unauthorized
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
  securitySchemes:
    key:
      type: http
      scheme: bearer
      description: An API key. The token in a session's `respondent_url` opens that
        session alone.
