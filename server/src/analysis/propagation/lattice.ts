export * from '../facts/lattice';
