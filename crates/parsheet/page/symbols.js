// Gives each symbol a colour of its own, which is the same on the reels and in the tables.

/** @typedef {GameSymbol & {hue: number, isLow: boolean}} Look */

/** These hues are far apart, and leave gold to the coins. */
const HUES = [350, 212, 140, 282, 22, 178, 318, 95, 248, 4, 196, 62];

/** A symbol that is named after a colour has that colour. @type {Record<string, number | undefined>} */
const NAMED = { red: 355, orange: 24, gold: 44, yellow: 54, lime: 85, green: 140, teal: 178, blue: 212, purple: 275, plum: 295, pink: 325 };

/** @param {Game | null} game @returns {Map<string, Look>} */
export function looksOf(game) {
  const [symbols, counts] = [game?.symbols ?? [], { coin: 0, other: 0 }];
  const named = symbols.map(symbol => (Object.hasOwn(NAMED, symbol.name.toLowerCase()) ? NAMED[symbol.name.toLowerCase()] : undefined));
  const free = [...HUES.filter(hue => named.every(taken => taken === undefined || Math.abs(taken - hue) > 16)), ...HUES];
  return new Map(symbols.map((symbol, at) => {
    const hue = named[at] ?? (symbol.role === "coin" ? [44, 168, 300, 205, 8][counts.coin++ % 5] : free[counts.other++ % free.length]);
    // Card ranks and names such as L1 are the low symbols of most games, and are drawn more quietly.
    const isLow = symbol.role === "ordinary" && /^([AKQJT9N]|10|TEN|NINE|L\d)$/i.test(symbol.name);
    return [symbol.name, { ...symbol, hue, isLow }];
  }));
}
