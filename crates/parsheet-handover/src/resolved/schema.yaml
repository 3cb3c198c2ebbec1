# The JSON Schema of `export --to json`.
$schema: http://json-schema.org/draft-07/schema#
title: parsheet resolved game
description: >-
  A game with its variant, parameters, groups, stacks, tables from files and every `extends` written out. Amounts are in
  bets. Reels, rows and lines count from 1. The keys mean what they do in a model, and a key that doesn't apply is absent.
type: object
additionalProperties: false
required: [format, name, model_hash, modes, slots]
definitions:
  closed: &closed {type: object, additionalProperties: false}
  number: &number {type: [number, string], pattern: '^-?[0-9]+/[0-9]+$', description: "An exact number: a decimal, or a fraction in text."}
  numbers: &numbers {type: array, items: *number}
  whole: &whole {type: integer, minimum: 0}
  wholes: &wholes {type: array, items: *whole}
  flag: &flag {type: boolean}
  text: &text {type: string}
  texts: &texts {type: array, items: *text}
  named_numbers: &named_numbers {type: object, additionalProperties: *number}
  symbol: &symbol {type: [string, "null", array], description: 'A name, null for a blank, or ["var", name] for the symbol in a variable.'}
  symbols: &symbols {type: array, items: *symbol}
  rounding: &rounding {<<: *closed, description: A half goes up., properties: {to: {enum: [down, nearest]}, unit: *number}}
  combine: &combine {enum: [product, sum, max]}
  formula:
    <<: *closed
    required: [text, expr]
    properties:
      text: {type: string, description: As the model wrote it.}
      expr:
        type: [number, string, array]
        description: >-
          A number, or an operation followed by its operands. A test is 1 or 0, and a symbol as a value is its index in
          `symbols`, from 0. The operations are + - * / == != < <= > >= not and or min max floor if nth; var(name);
          count, total and landed of a symbol; count_on_reel(symbol, reel); shows(symbol, reel, row); pays(paytable,
          symbol, count); pot(name); paid and hits of a win rule; sum_cells(term); sum_wins(win rule, term); and without
          operands win, drops, spin, empty, round_win, respins, reel, row, symbol, value, mark, new, winning, size,
          in_giant, first_cell, in_win, win_symbol, win_count, win_ways, win_line and win_pay.
  formula_ref: &formula {$ref: "#/definitions/formula"}
  formulas: &formulas {type: object, additionalProperties: *formula}
  table:
    type: array
    description: Entries that are drawn by their weights. A weight that varies is a formula.
    items: {<<: *closed, required: [weight], properties: {value: {}, label: *text, weight: {anyOf: [*whole, *formula]}}}
  table_ref: &table {$ref: "#/definitions/table"}
  tables: &tables {type: object, additionalProperties: *table, description: "For a symbol, the table of its cells' values."}
  rules_ref: &rules {$ref: "#/definitions/rules"}
  rules:
    type: array
    description: Run in order. A rule tests `when`, then `chance`, and then does its actions once for each turn of its loop.
    items:
      <<: *closed
      required: [actions]
      properties:
        when: *formula
        chance: *formula
        repeat: *formula
        while: *formula
        for:
          <<: *closed
          properties:
            {among: {enum: [cells, reels, neighbours, connected, wins]}, win_rule: *text, symbols: *symbols, where: *formula, pick: *formula, order: *formula, limit: *formula, choose: *text}
        actions:
          type: array
          items:
            <<: *closed
            required: [do]
            properties:
              do: {enum: [draw, take, set, change, nudge, hold, stake, pay, add_spins, respins, play, choose, rules, end]}
              var: *text
              vars: {<<: *texts, description: "For each reel, the variable that keeps its held position."}
              table: *table
              deck: {<<: *whole, description: Takes with one number share a deck during a visit.}
              taken: {<<: *text, description: The variable that counts how often the entry just taken has been.}
              values: {<<: *formulas, description: All are worked out before any is assigned.}
              amount: *formula
              label: *text
              stage: *text
              spins: *formula
              with: *formulas
              returns: {type: object, additionalProperties: *text}
              choice: *text
              options: {type: array, items: {<<: *closed, properties: {name: *text, rules: *rules}}}
              rules: *rules
              become: *formula
              value: *formula
              keeps_label: *flag
              size: *formula
              cover: {type: array, items: *formula}
              mark: *formula
              to_reel: *formula
              to_row: *formula
              to_neighbour: *formula
              keep: *flag
  reel: &reel {<<: *closed, properties: {strip: *symbols, weights: *wholes, cells: *table}}
  multiplier: &multiplier {anyOf: [*number, {const: value}]}
  win_rule:
    <<: *closed
    required: [type, unit, pays]
    properties:
      type: {enum: [lines, ways, anywhere, cluster]}
      direction: {enum: [left, right, both, any]}
      lines: {type: array, items: *wholes}
      unit: {<<: *number, description: "What a pay of 1 is worth, in bets."}
      pays:
        type: object
        description: A count is paid the last of its symbol's steps that it reaches.
        additionalProperties: {type: array, items: {<<: *closed, properties: {count: *whole, pay: *number}}}
      combos: {type: array, items: {<<: *closed, properties: {orders: {type: array, description: "For each reel its symbols, or null for any."}, pay: *number, multiplied: *flag}}}
      wilds: {type: array, items: {<<: *closed, properties: {symbol: *symbol, multiplier: *multiplier, except: *symbols}}}
      wild_multipliers: *combine
      marks: *combine
      multiplied: *flag
      multipliers: {type: object, additionalProperties: *multiplier}
      wilds_need_no_symbol: *flag
      multiplies_whole_win: *flag
      pays_better_side: *flag
      pays_first_symbol: *flag
      ties_to_shorter: *flag
  stage:
    <<: *closed
    description: A stage with neither `spin` nor `hold_and_win` is only its rules.
    properties:
      heights: {type: array, items: *table}
      stop_row: *whole
      vars: *named_numbers
      symbol_vars: *texts
      spins: *whole
      max_spins: *whole
      min_win: *number
      start: *rules
      before_spin: *rules
      each_spin: *rules
      finish: *rules
      spin:
        <<: *closed
        properties:
          reel_sets: *table
          win_rules: *texts
          pay_first: *texts
          credit_wins: *flag
          multiplier: *formula
          final_multiplier: *formula
          open: *formula
          modifiers: {type: array, items: {<<: *closed, properties: {do: {enum: [expand, stick, reveal]}, symbol: *symbol, table: *table}}}
          cascade:
            <<: *closed
            properties:
              remove: *texts
              max_drops: *whole
              ladder: {anyOf: [*numbers, {<<: *closed, properties: {start: *number, step: *number, max: *number}}]}
              board_multiplier: *formula
              keep_multiplier: *flag
              final_multiplier: *formula
          on_land: *rules
          on_win: *rules
          on_drop: *rules
          on_settle: *rules
      hold_and_win:
        <<: *closed
        properties:
          hold: *symbols
          respins: *whole
          values: *tables
          lands:
            type: array
            items:
              <<: *closed
              properties: {from_held: *whole, tables: {type: array, items: *table}, table_of_cell: {type: array, items: *wholes, description: "Indices from 0, by reel and row."}}
          passing: *symbols
          open: *formula
  instant:
    <<: *closed
    required: [game]
    properties:
      game: {enum: [plinko, keno, dice, wheel, scratch, mines, tower, road, hilo, crash, limbo]}
      setting: {type: object, additionalProperties: *text}
      max_win: *number
      round_win: *rounding
      pays: {<<: *numbers, description: "What each outcome, or a cash-out after each step, is paid after the cap and all rounding."}
      rows: *whole
      bias: *number
      balls: *whole
      drawn: *whole
      picks: *whole
      sides: *whole
      wins_on: {<<: *wholes, description: "The first and the last winning face, from 0."}
      counts: {<<: *wholes, description: The segments or tickets of each outcome.}
      tiles: *whole
      mines: *whole
      traps: *whole
      survive: *numbers
      ranks: *whole
      return: *number
      odds: {<<: *numbers, description: "The stored odds of a button with 1, 2, … winning ranks."}
      round_payout: *rounding
      buttons: {type: array, items: *texts, description: "The buttons that the mode presses on each card, from the lowest."}
      calls: *whole
      cash_out_at: *number
      instant_bust: *number
      round_point: *rounding
properties:
  $schema: *text
  format: {const: 1}
  name: *text
  model_hash: *text
  variant: *text
  parameters: {<<: *named_numbers, description: For the record. They are already in every `expr` and weight.}
  modes:
    type: array
    items:
      <<: *closed
      required: [name, cost]
      properties:
        name: *text
        cost: *number
        slot: {<<: *whole, description: "The index in `slots`, from 0, of the game as this mode plays it."}
        entries:
          type: array
          items: {<<: *closed, properties: {weight: *whole, stage: *text, spins: *whole, with: *named_numbers, given: *formula}}
        instant: {$ref: "#/definitions/instant"}
  slots:
    type: array
    items:
      <<: *closed
      properties:
        bet: {<<: *number, description: The credits in a bet.}
        max_win: *number
        round_win: *rounding
        symbols: *texts
        values: *tables
        state: *named_numbers
        jackpots: {type: object, additionalProperties: {<<: *closed, properties: {stage: *text, seed: *number, contribution: *number, outside_cap: *flag}}}
        reel_sets:
          type: object
          additionalProperties:
            <<: *closed
            properties: {reels: {type: array, items: *reel}, linked: {type: array, items: *wholes}, top: {<<: *closed, properties: {over: *wholes, reel: *reel}}}
        win_rules: {type: object, additionalProperties: {$ref: "#/definitions/win_rule"}}
        stages: {type: object, additionalProperties: {$ref: "#/definitions/stage"}}
