import { Pipe, type PipeTransform } from "@angular/core";
import { bytes, count, moment, number, percent } from "./format";

/** `1204 | count` is "1,204", and `1204 | count: "row"` is "1,204 rows". */
@Pipe({ name: "count" })
export class CountPipe implements PipeTransform {
  transform(value: number, noun?: string, plural?: string): string {
    return noun === undefined ? number(value) : count(value, noun, plural);
  }
}

/** `part | share: whole` */
@Pipe({ name: "share" })
export class SharePipe implements PipeTransform {
  readonly transform = percent;
}

@Pipe({ name: "bytes" })
export class BytesPipe implements PipeTransform {
  readonly transform = bytes;
}

@Pipe({ name: "moment" })
export class MomentPipe implements PipeTransform {
  readonly transform = moment;
}
