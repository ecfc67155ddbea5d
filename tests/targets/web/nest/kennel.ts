import { Body, Controller, Get, Inject, Injectable, Module, Post, Scope } from "@nestjs/common";

@Injectable()
export class LedgerService {
  readonly entries: string[] = [];

  note(text: string) {
    this.entries.push(text);
  }
}

@Injectable()
export class DogsService {
  private dogs: { name: string; fee: number }[] = [];

  constructor(
    private readonly ledger: LedgerService,
    @Inject("TARIFF") private readonly tariff: { nightly: number },
  ) {}

  admit(name: string) {
    this.dogs = [...this.dogs, { name, fee: this.tariff.nightly }];
    this.ledger.note(`in: ${name}`);
  }

  all() {
    return this.dogs;
  }
}

@Injectable({ scope: Scope.REQUEST })
export class VisitService {
  pages: string[] = [];

  reset() {
    this.pages = [];
  }
}

@Controller()
export class DogsController {
  constructor(private readonly dogs: DogsService) {}

  @Get()
  list() {
    return this.dogs.all();
  }

  @Post()
  create(@Body("text") text: string) {
    this.dogs.admit(text);
  }
}

@Module({
  controllers: [DogsController],
  providers: [DogsService, LedgerService, VisitService, { provide: "TARIFF", useValue: { nightly: 30 } }],
})
export class KennelModule {}
