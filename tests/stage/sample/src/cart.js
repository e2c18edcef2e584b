export function add(cart, product, quantity = 1) {
  return [...cart, { ...product, quantity }];
}

export function count(cart) {
  return cart.length;
}

export function total(cart) {
  return cart.reduce((sum, line) => sum + line.price * line.quantity, 0);
}
