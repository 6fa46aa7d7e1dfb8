"""From dynamic contrast-enhanced signal to Ktrans, kep, ve and AUGC90."""
