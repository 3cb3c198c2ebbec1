# The JSON Schema of a model, for editors. The compiler checks much more. `schema.rs` adds the definition of a variant.
$schema: http://json-schema.org/draft-07/schema#
title: parsheet model
type: object
required: [format, name]
additionalProperties: false
definitions:
  number: &number {type: [number, string], description: "A number such as 12, 0.36, 1/3 or 96.5%, or an expression over parameters."}
  name: &name {type: [string, number, boolean]}
  names: &names {type: array, items: *name}
  symbols: &symbols {type: [string, number, array], description: "A symbol, a group, or a list of those."}
  expression: &expression {type: [string, number, boolean], description: An expression.}
  flag: &flag {type: boolean}
  combine: &combine {enum: [product, sum, max]}
  assignments: &assignments {type: object, additionalProperties: *expression}
  source:
    description: A table in a CSV, TSV or XLSX file, or pasted.
    type: [string, object]
    additionalProperties: false
    minProperties: 1
    properties:
      file: {type: string, description: Relative to the model.}
      text: {type: string, description: "The table itself, pasted."}
      sheet: *name
      range: {type: string, description: "As in B3:F60."}
      encoding: {type: string}
      delimiter: {enum: [comma, semicolon, tab, space, bar]}
      decimal: {enum: [point, comma]}
      header: *flag
      reels_in: {enum: [columns, rows]}
      lines_in: {enum: [columns, rows]}
      weights: *flag
      rows_from: {type: integer, maximum: 1, description: The number of the top row.}
      weights_in: {enum: [first, last]}
      totals: *flag
      counts: {type: array, items: *number}
      only: *names
  table: &table
    description: "Entries with their weights, or a table's name."
    type: [string, object]
    additionalProperties: {type: [number, string, object], additionalProperties: false, properties: {value: *number, weight: *number}}
  tableOrValue: &tableOrValue {anyOf: [*table, *number, *names]}
  strip: &strip {type: [string, array], description: "Symbols from the top down; W*3 is a stack."}
  reels:
    anyOf:
      - $ref: "#/definitions/source"
      - type: array
        items:
          anyOf:
            - *strip
            - {type: object, additionalProperties: false, properties: {strip: *strip, weights: {type: array, items: *number}, cells: *table}}
      - {type: object, additionalProperties: false, properties: {cells: *table}}
      - type: object
        additionalProperties: false
        anyOf: [{required: [strips]}, {required: [length]}]
        properties:
          strips: {$ref: "#/definitions/reels"}
          length: &length {type: [number, string, object, array], description: "The stops of each strip, or their range. Without `strips`, `parsheet tune` writes those."}
          symbols: *names
          counts: {type: object}
          stacks: {type: object}
          apart: {type: array}
          linked: {type: array, items: {type: array}, description: Lists of reels that share a stop.}
          giant:
            anyOf:
              - &giant {type: object, additionalProperties: false, properties: {reels: *names, rows: *number, strip: *strip, whole: *flag}}
              - {type: array, items: *giant}
          top: {type: object, additionalProperties: false, properties: {reels: *names, strip: *strip, refill: {enum: [right, left]}}}
  grid:
    type: object
    additionalProperties: false
    properties:
      reels: *number
      rows: {type: [number, string, array], description: "One height, or an entry for each reel."}
      stop_row: *number
  win:
    type: object
    additionalProperties: false
    properties:
      extends: *name
      type: {enum: [lines, ways, anywhere, cluster]}
      lines: {anyOf: [{$ref: "#/definitions/source"}, {type: array, items: {type: array, items: *number}}], description: "For each payline, a row from 1 for each reel."}
      direction: {enum: [left, right, both, better, any]}
      unit: {enum: [credit, bet, none]}
      wilds:
        type: [string, array, object]
        additionalProperties: {type: [object, "null"], additionalProperties: false, properties: {multiplier: *number, except: *symbols}}
      wild_multipliers: *combine
      wilds_alone: {enum: [best, multiplied]}
      multiply: {enum: [each_way, whole_win]}
      multipliers: {type: object, additionalProperties: *number, description: Symbols that multiply a win without being part of it.}
      paid_by: {enum: [best, first_symbol]}
      ties: {enum: [longer, shorter]}
      marks: *combine
      multiplied: *flag
      pay_order:
        description: The symbols from the best down, and the counts that pay. Without `pays`, `parsheet tune` writes those.
        type: object
        additionalProperties: false
        properties: {symbols: {type: array}, counts: {type: array, items: *number}, step: *number, top: *number}
      pays:
        description: For each symbol, its pay from each count up.
        anyOf: [{$ref: "#/definitions/source"}, {type: object, additionalProperties: {type: object, additionalProperties: *number}}]
      combos: {type: array, items: {type: object, additionalProperties: false, properties: {match: {type: array}, any_order: *flag, pays: *number, multiplied: *flag}}}
  rules:
    type: array
    items:
      type: object
      additionalProperties: false
      properties:
        when: *expression
        chance: *expression
        repeat: *expression
        while: *expression
        for:
          anyOf:
            - {<<: *symbols, description: "Symbols, or any, reels, neighbours or connected."}
            - {type: object, additionalProperties: false, properties: {win: *name}}
        where: *expression
        pick: *expression
        order: *expression
        limit: *expression
        draw: {type: object, additionalProperties: *tableOrValue}
        take: {type: object, additionalProperties: *tableOrValue, description: Draws without replacement.}
        set: *assignments
        become: *tableOrValue
        value: *expression
        size: {<<: *expression, description: The number of symbols that the cell counts as.}
        cover: {anyOf: [*expression, {type: object, additionalProperties: false, properties: {reels: *expression, rows: *expression}}]}
        mark: *expression
        move: {anyOf: [{enum: [left, right, up, down]}, {type: object, additionalProperties: false, properties: {reel: *expression, row: *expression, neighbour: *expression}}]}
        keep: *flag
        nudge: {<<: *expression, description: "Stops downwards, or upwards if below 0."}
        hold: {enum: [true, false, across_rounds]}
        stake: {<<: *expression, description: In bets.}
        pay: {<<: *expression, description: In bets.}
        label: *name
        add_spins: *expression
        respins: *expression
        play: {<<: *name, description: A stage or a jackpot.}
        spins: *expression
        with: *assignments
        returns: {type: object, additionalProperties: *name, description: "For each variable of this stage, one of the stage that is played."}
        choose: *name
        options: {type: object, additionalProperties: &rules {$ref: "#/definitions/rules"}}
        do: *rules
        end: *flag
  stage:
    type: object
    additionalProperties: false
    properties:
      extends: *name
      type: {enum: [spin, hold_and_win, bonus]}
      grid: {$ref: "#/definitions/grid"}
      reels: {<<: *table, description: "A reel set, a table of them, or an if or nth that gives one."}
      wins: *names
      pay_first: *names
      credit_wins: *flag
      spins: *number
      max_spins: *number
      min_win: {<<: *number, description: A visit that pays fewer bets is discarded and played again.}
      vars: {type: object}
      multiplier: *expression
      final_multiplier: *expression
      modifiers:
        type: array
        items:
          type: object
          additionalProperties: false
          properties: {expand: *name, stick: *name, reveal: {type: object, additionalProperties: false, properties: {symbol: *name, as: *tableOrValue}}}
      cascade:
        type: [object, "null"]
        additionalProperties: false
        properties:
          remove: *names
          max_drops: *number
          multiplier: {type: [array, object, number, string], additionalProperties: false, properties: {start: *number, step: *number, max: *number}}
          keep_multiplier: *flag
          final_multiplier: *expression
      hold: *symbols
      respins: *number
      lands: {type: [string, object], description: "A table, or by_reel, by_cell or by_held.", properties: {by_reel: {}, by_cell: {}, by_held: {}}, dependencies: {by_reel: &alone {maxProperties: 1}, by_cell: *alone, by_held: *alone}}
      values: {type: object, additionalProperties: *tableOrValue}
      passing: *symbols
      open: *expression
      start: *rules
      before_spin: *rules
      on_land: *rules
      on_win: *rules
      on_drop: *rules
      on_settle: *rules
      each_spin: *rules
      finish: *rules
  entry: {properties: &entry {play: *name, spins: *number, with: *assignments, given: *expression}}
  setting:
    description: The keys of one mode of an instant game.
    properties: &setting
      rows: *number
      bias: *number
      balls: *number
      drawn: *number
      picks: *number
      sides: *number
      under: *number
      over: *number
      segments: *number
      tickets: *number
      tiles: *number
      mines: *number
      floors: *number
      traps: *number
      lanes: *number
      survive: {type: [number, string, array], description: "The chance of crossing a lane, or a list with one for each."}
      cash_out_after: {<<: *number, description: The steps after which the player stops.}
      button: {anyOf: [{enum: [likelier, unlikelier, cheapest, dearest, random]}, *number]}
      calls: *number
      cash_out_at: *number
      target: *number
      pays: {type: [array, object, string], description: "A pay for each outcome or step, or prizes with their counts. A family has a level for each key that varies."}
  values: &values {type: [number, string, array], description: "A value, a list, or a range such as 1..10 or 8..16:2."}
  rounding: &rounding {type: object, additionalProperties: false, properties: {down: *number, nearest: *number}}
  range: &range {type: object, additionalProperties: false, properties: {at_least: *values, at_most: *values, below: *values, near: *values, within: *values, times: *name, above: *name}}
  targets:
    type: object
    additionalProperties: false
    properties:
      rtp: *range
      reset_rtp: *range
      hit_rate: *range
      std_dev: *range
      median_win: *range
      max_win: *range
      max_win_probability: *range
      top_award_probability: *range
      rarest_award_probability: *range
      cost: *range
      best_rtp: *range
      tail_mean: *range
      tail_mean_in_bets: *range
      large_win_rtp: *range
      large_win_rtp_sum: *range
      large_win_sum_in_bets: *range
      off_tenths_probability: *range
      bands: {type: object, additionalProperties: {type: object, additionalProperties: false, properties: {rtp: *range, rtp_share: *range, probability: *range}}}
      stages:
        type: object
        additionalProperties:
          type: object
          additionalProperties: false
          properties:
            {rtp: *range, rtp_share: *range, trigger_probability: *range, mean_win: *range, mean_spins: *range, median_win: *range, percentiles: {type: object, additionalProperties: *range}}
      labels: &shares {type: object, additionalProperties: {type: object, additionalProperties: false, properties: {rtp: *range, rtp_share: *range, hits: *range}}}
      symbols: *shares
      wins: *shares
      session:
        type: object
        additionalProperties: false
        properties: {bankroll: *number, rounds: *number, median_rounds: *range, ruin_probability: *range, profit_probability: *range}
  steps: &steps {type: object, additionalProperties: false, properties: {step: *number, at_least: *number, at_most: *number, only: *names}}
  marked: &marked {type: object, additionalProperties: *steps}
properties:
  format: {const: 1}
  stream: {enum: [1, 2], description: "The random stream of simulations. 2 is faster, and 1 is the default."}
  name: *name
  game: {enum: [slot, plinko, keno, dice, wheel, scratch, mines, tower, road, hilo, crash, limbo, custom]}
  names:
    description: The names that sheets and the terminal show.
    type: object
    additionalProperties: false
    properties:
      symbols: &shown {type: object, additionalProperties: *name}
      stages: *shown
      modes: *shown
  pictures: {type: object, additionalProperties: {type: string}, description: The picture of each symbol in a prototype.}
  parameters: {anyOf: [{$ref: "#/definitions/source"}, {type: object, additionalProperties: *number}], description: Named constants.}
  variants: {type: object, additionalProperties: {$ref: "#/definitions/variant"}, description: "For each, the keys that it changes."}
  bet: {<<: *number, description: Credits in a bet.}
  max_win: {<<: *number, description: "The cap on a round, in bets."}
  grid: {$ref: "#/definitions/grid"}
  symbols: *names
  groups: {type: object, additionalProperties: *names}
  labels: *names
  tables:
    type: object
    additionalProperties:
      anyOf:
        - *table
        - {$ref: "#/definitions/source"}
        - {type: object, additionalProperties: false, required: [game, pays], properties: {<<: *setting, game: {enum: [plinko, keno, wheel]}, symmetric: *flag}}
  values: {type: object, additionalProperties: *tableOrValue, description: "For a symbol, the table from which its cells draw a value."}
  reels: {type: object, additionalProperties: {$ref: "#/definitions/reels"}}
  wins: {type: object, additionalProperties: {$ref: "#/definitions/win"}}
  state: {type: object, additionalProperties: *number, description: Variables that are kept between rounds.}
  jackpots: {type: object, additionalProperties: {type: object, additionalProperties: false, properties: {seed: *number, contribution: *number, outside_cap: *flag}}}
  stages: {type: object, additionalProperties: {$ref: "#/definitions/stage"}}
  strategies:
    type: object
    additionalProperties: {type: object, additionalProperties: {properties: {highest: *expression, lowest: *expression}}}
  modes:
    type: object
    additionalProperties:
      type: [object, "null"]
      additionalProperties: false
      properties:
        <<: [*entry, *setting]
        cost: {<<: *number, description: In bets.}
        max_win: {<<: *number, description: "This mode's own cap, in bets."}
        entries: {type: array, items: {type: object, additionalProperties: false, properties: {<<: *entry, weight: *number}}}
        reels: {type: object, additionalProperties: *name}
        parameters: {type: object, additionalProperties: *number}
  <<: *setting
  settings:
    description: A family of modes, one for each combination of these values.
    type: object
    additionalProperties: false
    properties:
      risk: {anyOf: [*names, {type: object, additionalProperties: {type: object, additionalProperties: false, properties: *setting}}]}
      rows: *values
      bias: *values
      balls: *values
      drawn: *values
      picks: *values
      sides: *values
      under: *values
      over: *values
      segments: *values
      tickets: *values
      tiles: *values
      mines: *values
      floors: *values
      traps: *values
      lanes: *values
      survive: *values
      cash_out_after: *values
      button: *values
      calls: *values
      cash_out_at: *values
      target: *values
  symmetric: {type: boolean, description: Plinko's pays are listed from the edge to the middle.}
  at_cap: {enum: [cash_out, play_on]}
  round_win: {<<: *rounding, description: "How the win of a round is rounded, as {down: 1} does to 0.1 bets."}
  ranks: *number
  return: {type: [number, string, object]}
  round_odds: *rounding
  round_payout: *rounding
  round_point: *rounding
  instant_bust: *number
  wallet:
    type: object
    additionalProperties: false
    properties: {stakes: {type: array, items: *number}, coin: *number, rounding: {type: string}, balance: *number, reset_below: *number}
  targets:
    type: object
    additionalProperties: false
    properties:
      every_mode: &targets {$ref: "#/definitions/targets"}
      base_mode: *targets
      modes: {type: object, additionalProperties: *targets}
      mode_spread: *range
      bought_modes: *range
      least_cost: *range
      rtp_falls: *range
  tune:
    description: What `parsheet tune` may change.
    type: object
    additionalProperties: false
    properties:
      strips:
        type: object
        additionalProperties:
          type: object
          additionalProperties: false
          properties: {symbols: *names, locked_reels: *names, length: *length, counts: {type: object}, stacks: {type: object}, apart: {type: array}, weights: *steps}
      pays: {anyOf: [*marked, *steps]}
      tables: *marked
      parameters: *marked
      prices: *marked
      versions: {type: array, items: *number, description: "The RTPs to make variants for."}
      same: {type: object, additionalProperties: *number, description: "The figures that the versions share with the base game, each with the share by which it may differ."}
