import { mutate, query } from "../api/connection";
import { CallError } from "../api/error";
import type { ImageId } from "../api/protocol.generated";
import { t } from "../i18n";

export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const LARGEST_BYTES = 8 * 1024 * 1024;
const MOST_KEPT = 16;

/** Rows out of view are unmounted, and would fetch their images again on each return. */
const addresses = new Map<ImageId, string>();

/** A `data:` address, since the page may load no image from anywhere else. */
export async function imageAddress(image: ImageId): Promise<string> {
  const known = addresses.get(image);
  if (known) return known;
  const { media_type, data } = await query("image/get", { image });
  return keep(image, `data:${media_type};base64,${data}`);
}

export async function storeImage(file: File): Promise<ImageId> {
  if (!IMAGE_TYPES.includes(file.type) || file.size > LARGEST_BYTES) {
    throw new CallError("invalid_input", t().images.unfit(file.name));
  }
  const address = await readAsAddress(file);
  const image = await mutate("image/put", { data: address.slice(address.indexOf(",") + 1) });
  keep(image, address);
  return image;
}

function keep(image: ImageId, address: string): string {
  addresses.set(image, address);
  for (const old of [...addresses.keys()].slice(0, -MOST_KEPT)) addresses.delete(old);
  return address;
}

function readAsAddress(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("load", () => resolve(String(reader.result)));
    reader.addEventListener("error", () => reject(reader.error));
    reader.readAsDataURL(file);
  });
}
