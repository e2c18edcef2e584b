import type { Contract } from "../api/protocol.generated";
import { firstLine } from "../kit/format";

export function taskLabel(contract: Contract): string {
  return firstLine(contract.title ?? "") || firstLine(contract.objective) || contract.id;
}

export function labelOf(tasks: Contract[], id: string): string {
  const contract = tasks.find((task) => task.id === id);
  return contract ? taskLabel(contract) : id;
}
