info:
  description: 'Measure how much hedging a person wants from a set-valued classifier.


    Upload a data set of predictions, start a session, and post answers until the
    session ends. It

    then gives an interval [β, γ] for the person''s utility parameter θ, and the model
    to deploy.

    '
  title: Hedgemeter
  version: 0.1.0
security:
- key: []
paths:
  /v1/datasets:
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
        description: For people.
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
        description: Delete its sessions and their answers too.
        schema:
          type: boolean
          default: false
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
      description: One that has sessions is kept, unless the caller asks for those
        to go too.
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
          default: 0.0
          minimum: 0.0
          maximum: 1.0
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
          default: 0.0
          minimum: 0.0
          maximum: 1.0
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
  /v1/sessions:
    post:
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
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
      summary: Start a session
      description: The reply holds the first question, and the link to send to the
        respondent.
      tags:
      - sessions
      operationId: start_session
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
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewAnswer'
            example:
              question_id: q1-5f0c2a9e71
              choice: b
      summary: Answer the open question
      description: 'The reply holds the new interval and the next question. The same
        answer again succeeds and

        changes nothing, so the call is safe to repeat. A different or stale one gets
        409.'
      tags:
      - questions
      operationId: answer_question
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
      description: Its question opens again, even if the session had ended. The call
        is safe to repeat.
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
      description: 'Each set is the top-k prefix with the highest expected utility,
        and on a tie the smaller.

        Unlike conformal sets, these carry no coverage guarantee.'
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
              required:
              - theta
              - classes
              - probabilities
              additionalProperties: false
              properties:
                theta:
                  type: number
                  minimum: 1.0
                  maximum: 3.0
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
        schema:
          type: number
          minimum: 1.0
          maximum: 3.0
        required: true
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
      summary: Score predictions at a θ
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
        schema:
          type: string
          default: json
          enum:
          - json
          - csv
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
        schema:
          type: string
          default: json
          enum:
          - json
          - csv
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

        the fragment of `respondent_url`, and calls this API with it.'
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
  /v1/sessions/{session_id}/question.html:
    get:
      parameters:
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
      responses:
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
              example: 'Two models answered the same 3 cases.

                …'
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
      description: 'The model to deploy, each model''s utility against θ, and the
        interval after each question.

        It holds no token and no instance, and names no other respondent.'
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
          default: 0.0
          minimum: 0.0
          maximum: 1.0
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
- name: sessions
  description: One person's elicitation.
- name: questions
  description: The respondent's loop. The session's token opens these calls.
- name: predictions
  description: Using θ once it is known. These calls store nothing.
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
          description: As text.
          examples:
          - - bus
            - opel
            - saab
            - van
          type: array
          items:
            type: string
        models:
          description: The candidates for deployment.
          type: object
          additionalProperties:
            $ref: '#/components/schemas/ModelStatistics'
        derived_models:
          description: Made from probabilities, and not candidates.
          type: object
          additionalProperties:
            $ref: '#/components/schemas/ModelStatistics'
        resolution:
          description: The narrowest interval that questions guarantee.
          examples:
          - 0.02
          type: number
        ranking:
          description: Which candidate is best where, from θ = 1 to 3.
          type: array
          items:
            $ref: '#/components/schemas/Reign'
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
          description: In classes.
          examples:
          - 1.42
          type: number
        empty_sets:
          description: How many sets are empty. They score 0.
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
    Reign:
      title: Reign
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
            $ref: '#/components/schemas/Reign'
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
      type: object
      properties:
        model:
          type: string
        max_regret:
          type: number
        utility:
          type: number
        too_close_to_call:
          type: boolean
        rivals:
          type: array
          items:
            $ref: '#/components/schemas/Rival'
        best_derived:
          anyOf:
          - $ref: '#/components/schemas/Score'
          - type: 'null'
      required:
      - model
      - max_regret
      - utility
      - too_close_to_call
      - rivals
      - best_derived
    Rival:
      title: Rival
      description: How the recommended model compares with another, at the middle
        of the interval.
      type: object
      properties:
        model:
          type: string
        lead:
          type: number
        standard_error:
          type: number
        too_close_to_call:
          type: boolean
      required:
      - model
      - lead
      - standard_error
      - too_close_to_call
    Score:
      title: Score
      type: object
      properties:
        model:
          type: string
        utility:
          type: number
      required:
      - model
      - utility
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
          description: The model whose worst regret for any member is least.
          anyOf:
          - $ref: '#/components/schemas/Recommendation'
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
          description: The model to deploy for this person alone.
          type: string
        counted:
          type: boolean
        not_counted_because:
          description: '`uninformative`: still [1, 3]. `superseded`: the same name
            has a later session.'
          anyOf:
          - enum:
            - inconsistent
            - superseded
            - unfinished
            - uninformative
          - type: 'null'
        apart:
          description: Whether the interval misses the majority's.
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
    Session:
      title: Session
      description: 'One person''s elicitation.


        Replies to a respondent''s token have only the required fields and the question,
        and the

        interval and estimate once the session has ended.'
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
        recommendation:
          description: Null without a data set.
          anyOf:
          - $ref: '#/components/schemas/Recommendation'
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
        respondent:
          anyOf:
          - type: string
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
        instances:
          type: array
          items:
            $ref: '#/components/schemas/Instance'
        scenario:
          $ref: '#/components/schemas/Scenario'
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
          description: Side a's set.
          examples:
          - - opel
          type: array
          items:
            type: string
        b:
          description: Side b's set.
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
    Tally:
      title: Tally
      description: How many hypothetical cases get a set of this size, with or without
        the true class.
      type: object
      properties:
        size:
          description: In classes.
          examples:
          - 1
          type: integer
        correct:
          type: boolean
        count:
          description: Of cases.
          examples:
          - 16
          type: integer
      required:
      - size
      - correct
      - count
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
    SessionOptions:
      title: SessionOptions
      description: How the session was set up, with defaults filled in. `NewSession`
        describes each option.
      type: object
      properties:
        models:
          anyOf:
          - type: array
            items:
              type: string
          - type: 'null'
        mode:
          type: string
        builder:
          type: string
        goal:
          type: string
        interval:
          $ref: '#/components/schemas/Interval'
        tolerance:
          type: number
        max_regret:
          type: number
        min_coverage:
          type: number
        max_questions:
          type: integer
        max_batch_size:
          type: integer
        closeness:
          type: number
        accuracy:
          anyOf:
          - type: number
          - type: 'null'
        seed:
          type: integer
      required:
      - models
      - mode
      - builder
      - goal
      - interval
      - tolerance
      - max_regret
      - min_coverage
      - max_questions
      - max_batch_size
      - closeness
      - accuracy
      - seed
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
          description: Of each cell. They sum to 1.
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
    BestSets:
      title: BestSets
      description: The sets with the highest expected utility. They carry no coverage
        guarantee.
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
      description: What predictions are worth to a person with this θ.
      type: object
      properties:
        theta:
          type: number
        size:
          type: integer
        models:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/ModelScore'
      required:
      - theta
      - size
      - models
    ModelScore:
      title: ModelScore
      description: A model's figures, with its mean utility at the given θ.
      type: object
      properties:
        coverage:
          description: The share of sets that hold the true class.
          examples:
          - 0.95
          type: number
        mean_set_size:
          description: In classes.
          examples:
          - 1.42
          type: number
        empty_sets:
          description: How many sets are empty. They score 0.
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
          type: number
      required:
      - coverage
      - mean_set_size
      - empty_sets
      - u65
      - u80
      - derived
      - utility
    SessionExport:
      title: SessionExport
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
    AnswerExport:
      title: AnswerExport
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
    Project:
      title: Project
      description: Where a session is answered in an annotation tool.
      type: object
      properties:
        project_id:
          description: In the tool.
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
    StartingInterval:
      type: object
      properties:
        beta:
          type: number
          minimum: 1.0
          maximum: 3.0
        gamma:
          type: number
          minimum: 1.0
          maximum: 3.0
      required:
      - beta
      - gamma
      additionalProperties: false
    NewSession:
      type: object
      properties:
        dataset_id:
          type:
          - string
          - 'null'
          minLength: 1
          description: Needed by every builder but `scenario`.
        models:
          type:
          - array
          - 'null'
          minItems: 1
          description: Ask about and choose among only these.
          items:
            type: string
        respondent:
          type:
          - string
          - 'null'
          maxLength: 200
          description: The person's name.
        mode:
          type: string
          default: tolerant
          enum:
          - tolerant
          - exact
          description: '`tolerant` recovers from mistakes. `exact` trusts every answer.'
        builder:
          type: string
          default: compact
          enum:
          - compact
          - greedy
          - scenario
          description: How questions are made. `compact` needs the least reading.
        goal:
          type: string
          default: measure
          enum:
          - measure
          - choose_model
          description: '`choose_model` asks only what separates the candidates.'
        interval:
          description: What is known of θ already.
          $ref: '#/components/schemas/StartingInterval'
        tolerance:
          type: number
          default: 0.3
          minimum: 0.0
          maximum: 2.0
          description: '`measure` stops at this width.'
        max_regret:
          type: number
          default: 0.005
          minimum: 0.0
          maximum: 1.0
          description: '`choose_model` stops at this worst-case loss of mean utility.'
        min_coverage:
          type: number
          default: 0.0
          minimum: 0.0
          maximum: 1.0
          description: Never recommend a model whose coverage is lower.
        max_questions:
          type: integer
          default: 30
          minimum: 1
          maximum: 200
          description: Skips count.
        max_batch_size:
          type: integer
          default: 20
          minimum: 2
          maximum: 500
          description: The most instances in a question. It does not bound a scenario.
        closeness:
          type: number
          default: 0.1
          minimum: 0.0
          maximum: 0.5
          description: How near the midpoint `greedy` cuts, as a share of the width.
        accuracy:
          type:
          - number
          - 'null'
          minimum: 0.0
          maximum: 1.0
          description: 'The precise model''s, in a scenario. Default: as measured,
            or 0.8.'
        seed:
          type:
          - integer
          - 'null'
          minimum: -9223372036854775807
          maximum: 9223372036854775807
          description: The same seed and answers give the same questions.
      additionalProperties: false
    NewAnswer:
      type: object
      properties:
        question_id:
          type: string
        choice:
          type: string
          enum:
          - a
          - b
          - tie
          - skip
          description: The better side; `tie` for equally good; `skip` for can't say.
      required:
      - choice
      - question_id
      additionalProperties: false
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
    NOT_FOUND:
      description: Not Found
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
    BAD_REQUEST:
      description: Bad Request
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
